"""Undoes a notebook's changes to the libraries that a test is about to rely on."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import pandas as pd
from numpy._core import numeric

_CLASSES = pd.DataFrame, pd.Series, pd.Index, pd.core.generic.NDFrame


class Pristine:
    """Only what a test names is compared: reading all of it would copy the whole warm heap."""

    def __init__(self) -> None:
        self._modules: dict[ModuleType, dict[str, Any]] = {}
        self._by_word: dict[str, list[ModuleType]] = defaultdict(list)
        self._classes: dict[type, dict[str, Any]] = {}

    def remember(self) -> None:
        """In the warm parent, whenever it has imported more."""
        self._by_word.clear()
        for name, module in list(sys.modules.items()):
            if isinstance(module, ModuleType) and ("._" not in name or module is numeric):
                self._modules[module] = dict(vars(module))
                self._by_word[name.rpartition(".")[2]].append(module)
        self._classes = {kind: dict(vars(kind)) for kind in _CLASSES}

    def original(self, module: ModuleType, name: str) -> object:
        return self._modules[module].get(name, module)

    def restore(self, words: set[str], modules: Iterable[object]) -> None:
        """Put back each function called one of `words`, in any module called one or given."""
        named = [module for word in words for module in self._by_word.get(word, ())]
        for module in (*named, *modules):
            if isinstance(module, ModuleType):
                self._put_back(module, words)
        self._put_back(builtins, set(self._modules[builtins]))
        self._put_back(numeric, {"isclose"})  # which `np.allclose` calls
        for kind, original in self._classes.items():
            for word in words & vars(kind).keys():
                if word in original and vars(kind)[word] is not original[word]:
                    setattr(kind, word, original[word])
                elif word not in original and hasattr(kind.__mro__[1], word):
                    delattr(kind, word)

    def _put_back(self, module: ModuleType, words: set[str]) -> None:
        original = self._modules.get(module, {})
        for word in words & original.keys():
            if callable(original[word]) or isinstance(original[word], ModuleType):
                vars(module)[word] = original[word]
