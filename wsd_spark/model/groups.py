"""Arrays that belong together, each declared once with its name and type."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from wsd_spark.arrays import Array

T = TypeVar("T")


class ArrayGroup:
    """A view of some of a model's arrays. Each is read when it is first used.

    On the class itself, an array's attribute is the name that it is stored under.
    """

    prefix = ""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.source = arrays

    @classmethod
    def within(cls, arrays: Mapping[str, Array]) -> Self | None:
        """For a group that a model may lack."""
        return cls(arrays) if cls.names()[0] in arrays else None

    @classmethod
    def names(cls) -> list[str]:
        return [member.name for member in vars(cls).values() if isinstance(member, _Member)]

    @classmethod
    def pack(cls, **arrays: ArrayLike) -> dict[str, Array]:
        """Some of the group's arrays, with the names and types that they are stored with."""
        members = vars(cls)
        return {members[field].name: np.asarray(array, members[field].dtype, "C") for field, array in arrays.items()}


class _Member(Generic[T]):
    def __init__(self, dtype: DTypeLike, is_optional: bool) -> None:
        self.dtype = dtype
        self._is_optional = is_optional

    def __set_name__(self, group: type[ArrayGroup], field: str) -> None:
        self.name = group.prefix + field
        self._field = field

    @overload
    def __get__(self, group: None, _: type) -> str: ...
    @overload
    def __get__(self, group: ArrayGroup, _: type) -> T: ...
    def __get__(self, group: ArrayGroup | None, _: type) -> Any:
        if group is None:
            return self.name
        array = group.source.get(self.name) if self._is_optional else group.source[self.name]
        setattr(group, self._field, array)  # the next use finds it there
        return array


def required(dtype: DTypeLike) -> _Member[Array]:
    return _Member(dtype, is_optional=False)


def optional(dtype: DTypeLike) -> _Member[Array | None]:
    return _Member(dtype, is_optional=True)


class LazyArrays(Mapping[str, Array]):
    def __init__(self, names: Collection[str], read: Callable[[str], Array]) -> None:
        self._names = names
        self._read = read

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names


class Namespace:
    """The arrays of a part that names its own, such as a network's weights."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def name(self, own: str) -> str:
        return self._prefix + own

    def pack(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {self.name(name): array for name, array in arrays.items()}

    def unpack(self, arrays: Mapping[str, Array]) -> Mapping[str, Array]:
        names = [name.removeprefix(self._prefix) for name in arrays if name.startswith(self._prefix)]
        return LazyArrays(names, lambda name: arrays[self.name(name)])


def without(arrays: Mapping[str, Array], *unwanted: str) -> dict[str, Array]:
    """Only the others are read."""
    return {name: arrays[name] for name in arrays if name not in unwanted}
