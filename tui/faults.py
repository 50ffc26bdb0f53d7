"""What is said when benchview itself is at fault."""


def bug_in(error: BaseException) -> str:
    return f"A bug in benchview: {type(error).__name__}: {str(error)[:300]}"
