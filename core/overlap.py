"""Keeps every core busy with work that by itself would use one."""

from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache, partial
from threading import Lock
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")
_THREADS = 2


def ahead(work: Callable[[A], T], items: Iterable[A]) -> Generator[Future[T], None, None]:
    """Each item's outcome, in order. Only the next few are worked on meanwhile, so memory does not grow."""
    with ThreadPoolExecutor(_THREADS, "cpu-ahead") as pool:
        started = deque[Future[T]]()
        try:
            for item in items:
                started.append(pool.submit(work, item))
                if len(started) > _THREADS:
                    yield started.popleft()
            while started:
                yield started.popleft()
        finally:
            pool.shutdown(cancel_futures=True)


def together(work: Callable[[A], T], items: Iterable[A]) -> list[T]:
    with ThreadPoolExecutor(_THREADS, "cpu-ahead") as pool:
        return list(pool.map(work, items))


def shared_cache(work: Callable[..., T], size: int) -> Callable[..., T]:
    """As `lru_cache`, but a thread that wants what another is working out waits for it."""
    guard, cell = Lock(), lru_cache(size)(lambda *key: (Lock(), cache(partial(work, *key))))

    def cached(*key: Hashable) -> T:
        with guard:
            lock, outcome = cell(*key)
        with lock:
            return outcome()

    return cached
