"""A model and the Solara pages that show it take turns, so that none is drawn within a step.

`SolaraViz` steps and draws in several threads, and locks nothing. A page that is drawn within a
step reads half of that step. And each step asks for a new drawing, so steps that are taken within
a drawing keep it from ever ending.
"""

import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, NamedTuple

# Never imported here: a process that hasn't loaded them has no pages.
_RENDERING_MODULE, _KERNEL_MODULE = "reacton.core", "solara.server.kernel_context"

# If one model steps another, a new page and a step can wait for each other. This ends that.
_LONGEST_WAIT_SECONDS = 60


class _Page(NamedTuple):
    renderer: Any  # Reacton's render context
    kernel: Any  # holds a tab's widgets and reactive values, and is None in a notebook


class _ThisThread(threading.local):
    holds_pages = False


_this_thread = _ThisThread()


class PageTurns:
    """The pages of one model. A copy of the model has none."""

    def __init__(self) -> None:
        # After Reset, SolaraViz may step the new model before it first draws it.
        self.are_needed = _RENDERING_MODULE in sys.modules
        self._step_lock = threading.RLock()
        # Each page's renderer and kernel. Weakly, as a model that tabs share outlives them.
        self._pages: dict[weakref.ref[Any], weakref.ref[Any] | None] = {}

    def note_reader(self) -> None:
        """If this thread is drawing a page, take turns with that page from now on."""
        renderer = _current_renderer()
        if renderer is None or weakref.ref(renderer) in self._pages:
            return
        kernel = _current_kernel()
        self._pages[weakref.ref(renderer)] = None if kernel is None else weakref.ref(kernel)
        self.are_needed = True
        # Wait out a step that began before the page was known.
        if self._step_lock.acquire(timeout=_LONGEST_WAIT_SECONDS):
            self._step_lock.release()

    def step_in_turn(self, step: Callable[[], None]) -> None:
        """Call `step` when no other thread steps or draws, and let none begin meanwhile."""
        with self._step_lock:
            if not self._pages or _holds_a_page():
                return step()
        while True:
            pages = self._known_pages()
            _cancel_if_left_behind(pages)
            with _drawing_held(pages), self._step_lock:
                if pages == self._known_pages():  # or else another has opened during the wait
                    return step()

    def _known_pages(self) -> list[_Page]:
        pages = []
        for weak_renderer, weak_kernel in self._pages.copy().items():
            if (renderer := weak_renderer()) is None:
                self._pages.pop(weak_renderer, None)
            else:
                pages.append(_Page(renderer, weak_kernel and weak_kernel()))
        # All threads lock pages in this one order, so that no two wait for each other.
        return sorted(pages, key=lambda page: id(page.renderer))

    def __reduce__(self) -> tuple[Any, ...]:
        return PageTurns, ()


@contextmanager
def _drawing_held(pages: list[_Page]) -> Iterator[None]:
    """A renderer that finds its lock taken leaves the drawing to the holder, so we do it after."""
    _this_thread.holds_pages = True
    try:
        with ExitStack() as locks:
            for page in pages:
                locks.enter_context(page.renderer.thread_lock)
            yield
    finally:
        _this_thread.holds_pages = False
        for page in pages:
            with page.kernel or nullcontext(), page.renderer:
                pass  # leaving the renderer's block draws whatever is due


def _cancel_if_left_behind(pages: list[_Page]) -> None:
    """The play loop of a tab that was closed or reloaded would grow the model for ever."""
    kernel = _current_kernel() or getattr(threading.current_thread(), "current_context", None)
    if kernel and kernel.closed_event.is_set() and any(page.kernel is kernel for page in pages):
        from solara.util import CancelledError  # ends one of Solara's tasks without a word

        raise CancelledError


def _holds_a_page() -> bool:
    """Such a thread must not wait for pages, as it would wait for itself."""
    return _this_thread.holds_pages or _current_renderer() is not None


def _current_renderer() -> Any:
    if _RENDERING_MODULE not in sys.modules:
        return None
    # Another thread may be importing the module just now.
    current = getattr(sys.modules[_RENDERING_MODULE], "get_render_context", None)
    return current and current(required=False)


def _current_kernel() -> Any:
    kernels = sys.modules.get(_KERNEL_MODULE)
    return kernels.get_current_context() if kernels and kernels.has_current_context() else None
