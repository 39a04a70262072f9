"""Lets tensors pass between processes without /dev/shm, as a `DataLoader`'s workers need.

A tensor travels as a copy, unless `share_memory_` has moved it to a file in the scratch folder.
"""

import os
import sys
import tempfile
from multiprocessing.reduction import ForkingPickler
from typing import Any

import wrapt


def install() -> None:
    wrapt.register_post_import_hook(_patch, "torch")


def _patch(torch: Any) -> None:
    torch.UntypedStorage._new_shared = torch.UntypedStorage
    torch.Tensor.share_memory_ = _share
    ForkingPickler.register(torch.UntypedStorage, _reduce)


def _share(tensor: Any) -> Any:
    storage = tensor.untyped_storage()
    if storage.nbytes() and not storage.filename:
        descriptor, filename = tempfile.mkstemp()
        os.close(descriptor)
        shared = _mapped(filename, storage.nbytes()).copy_(storage)
        layout = tensor.storage_offset(), tensor.size(), tensor.stride()
        tensor.data = tensor.new_empty(0).set_(shared, *layout)
    return tensor


def _reduce(storage: Any) -> Any:
    if storage.filename:
        return _mapped, (storage.filename, storage.nbytes())
    return _copied, (sys.modules["torch"].ByteTensor().set_(storage).numpy(),)


def _mapped(filename: str, size: int) -> Any:
    return sys.modules["torch"].UntypedStorage.from_file(filename, shared=True, nbytes=size)


def _copied(content: Any) -> Any:
    return sys.modules["torch"].tensor(content).untyped_storage()
