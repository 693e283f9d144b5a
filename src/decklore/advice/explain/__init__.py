"""The reasons, notes and near combos that go with advice."""
