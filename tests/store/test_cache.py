"""Values kept in the data folder's cache."""

from decklore.store.cache import cached
from decklore.store.folder import DataFolder


def test_damage_anywhere_in_a_kept_value_makes_it_again(tmp_path):
    folder, made = DataFolder(tmp_path), []

    def value():
        return cached(folder, "pages", "key", list[bytes], lambda: made.append(1) or [b"packed"])

    assert (value(), value(), len(made)) == ([b"packed"], [b"packed"], 1)
    [path] = folder.cache.glob("*/*")
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        assert value() == [b"packed"]
