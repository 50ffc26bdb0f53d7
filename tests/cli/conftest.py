import pytest

from benchview.cli.main import main


@pytest.fixture
def run(capsys):
    """Runs the command, and gives its exit code, stdout and stderr."""

    def run(*words):
        code = main([str(word) for word in words])
        return (code, *capsys.readouterr())

    return run
