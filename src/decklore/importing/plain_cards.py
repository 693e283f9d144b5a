"""The cards of many corpus lines at once, without a Python object for each card.

Millions of entries such as `"Sol Ring":1` are some thousands of distinct texts, so Arrow numbers
them, and only the distinct ones are parsed. Whatever is not plainly right is left to the ordinary
reader, which also says what is wrong.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from decklore.decks.record import MAX_QUANTITY

STAND_IN = {"\0": 1}
"""What a line has for cards once they are cut out. If it has others, the wrong ones were cut."""

_STAND_IN_TEXT = msgspec.json.encode(STAND_IN).decode()
_OPENING = re.compile(r'"cards":( ?)([{\[])"')
_ENTRY = re.compile(r'((?:[^"\\]|\\.)+)"(?:: ?([1-9][0-9]{0,8}))?')
_LONGEST_LINE = 1 << 16
"""So that the count of its cards fits in two bytes."""
# Kinds of entry, as bits, so that those of a line can be or-ed together.
_LISTED, _COUNTED, _FAULTY = 1, 2, 4


class Cut(Struct, gc=False):
    rest: str = ""
    """The line, with `STAND_IN` for its cards."""
    entries: str = ""
    kind: int = _LISTED


class _Entry(Struct, gc=False):
    kind: int = _FAULTY
    name: str = ""
    quantity: int | None = None
    packed: bytes = b""


def cut_cards(line: str) -> Cut:
    if len(line) < _LONGEST_LINE and (opening := _OPENING.search(line)):
        start, is_object = opening.end(), opening[2] == "{"
        if (end := line.find("}" if is_object else "]", start)) > 0:
            entries = line[start:end].replace(', "', ',"') if opening[1] else line[start:end]
            rest = f"{line[: start - 2]}{_STAND_IN_TEXT}{line[end + 1 :]}"
            return Cut(rest, entries, _COUNTED if is_object else _LISTED)
    return Cut()


class PlainCards:
    """A row for each cut line. It means something only where the line `is_plain`."""

    def __init__(self, cuts: Sequence[Cut]) -> None:
        # Names hold commas too, but none that a bare quote follows, unless it ends the name.
        split = pc.split_pattern(pa.array([cut.entries for cut in cuts], pa.string()), ',"')
        starts, coded = split.offsets.to_numpy(), split.values.dictionary_encode()
        sizes = np.diff(starts)
        entries = list(map(_entry, coded.dictionary.to_pylist()))
        names = pa.array([entry.name for entry in entries], pa.string())
        quantities = pa.array([entry.quantity for entry in entries], pa.int16())
        self.names = pa.ListArray.from_arrays(starts, names.dictionary_encode().take(coded.indices))
        self.quantities = pa.ListArray.from_arrays(starts, quantities.take(coded.indices))

        # Each line's entries in the order of their names, as a digest needs them.
        by_name = pc.sort_indices(names).to_numpy()
        key_type = np.min_scalar_type(len(cuts) * len(entries))
        line_keys = (np.arange(len(cuts)) * len(entries)).astype(key_type).repeat(sizes)
        ranks = by_name.argsort().astype(key_type)[coded.indices.to_numpy()]
        ranks += line_keys
        ranks.sort()
        ranks -= line_keys
        packed = pa.array([entry.packed for entry in entries], pa.binary())
        _, offsets, content = packed.take(by_name).take(ranks).buffers()
        self._offsets = np.frombuffer(offsets, np.int32, len(ranks) + 1)[starts].tolist()
        self._content, self._sizes = memoryview(content), sizes.tolist()

        name_codes = names.dictionary_encode().indices.to_numpy()[by_name][ranks]
        is_repeated = name_codes == np.roll(name_codes, 1)
        is_repeated[starts[:-1]] = False
        kinds = np.array([entry.kind for entry in entries], np.uint8)[by_name][ranks]
        kinds[is_repeated] = _FAULTY
        found = np.bitwise_or.reduceat(kinds, starts[:-1])
        self.is_plain: list[bool] = (found == [cut.kind for cut in cuts]).tolist()

    def packed(self, row: int) -> msgspec.Raw:
        """A line's cards as a MessagePack map with sorted keys."""
        size = self._sizes[row]
        header = bytes([0x80 + size]) if size < 16 else b"\xde" + size.to_bytes(2)
        return msgspec.Raw(header + self._content[self._offsets[row] : self._offsets[row + 1]])


@lru_cache(maxsize=1 << 17)
def _entry(text: str) -> _Entry:
    """Of `Sol Ring":1` or `Sol Ring"`. Anything else has no name."""
    if parts := _ENTRY.fullmatch(text):
        quantity = int(parts[2]) if parts[2] else None
        with suppress(msgspec.DecodeError):
            name = msgspec.json.decode(f'"{parts[1]}"')
            if (quantity or 0) <= MAX_QUANTITY:
                kind = _COUNTED if quantity else _LISTED
                return _Entry(kind, name, quantity, msgspec.msgpack.encode({name: quantity})[1:])
    return _Entry()
