"""The one owner of what the dashboard shows. Call it from the UI thread; it works off it."""

import asyncio
from functools import partial
from pathlib import Path

from ..analysis.filter_syntax import FilterError
from ..loaders.jsonl import Progress
from .background import in_background
from .data import Data, load_data


class Session:
    def __init__(self, data: Data) -> None:
        self.data = data
        self._previewed = data
        self._turn = asyncio.Lock()
        """Changes are made in the order that they were asked for, each on top of the last."""

    async def preview(self, where: str) -> Data:
        """The data as a filter would leave it. Applying that filter next costs nothing."""
        if self._previewed.whole is not self.data.whole or self._previewed.where != where:
            self._previewed = await in_background(partial(self.data.filtered, where))
        return self._previewed

    async def filter(self, where: str) -> None:
        async with self._turn:
            self.data = await self.preview(where)

    async def switch(self, path: Path, progress: Progress) -> FilterError | None:
        """Opens another run under the same filter, or returns why that filter doesn't fit it."""
        async with self._turn:
            where = self.data.where
            data = await in_background(partial(load_data, [path], self.data.grading, progress))
            try:
                self.data = await in_background(partial(data.filtered, where))
            except FilterError as misfit:
                self.data = data
                return misfit
        return None
