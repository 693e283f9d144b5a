"""Decides which rows of a listing are commanders, which are in the deck and which are outside."""

from collections.abc import Sequence
from dataclasses import replace

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.catalog import Catalog
from decklore.decks.companions import is_companion
from decklore.decks.files.formats.lines import cards_named
from decklore.decks.files.inference import (
    CardRow,
    blocks_of,
    candidates,
    infer_commander,
    is_command_zone,
    leads_deck,
    size_of,
)
from decklore.decks.files.listing import Listing, Zone, where
from decklore.decks.files.notes import set_notes_aside
from decklore.decks.rules import split_command_zone, stays_outside

_CONSTRUCTED_SIZE, _CONSTRUCTED_SIDEBOARD = 60, 15
_DOUBTFUL_HEADINGS: dict[Zone, str] = {
    "tokens": "Tokens",
    "extras": "Extras",
    "maybeboard": "Maybe",
}


class Arrangement:
    """Moves each row of a listing to the zone where it belongs, and notes each judgement made."""

    def __init__(self, listing: Listing, catalog: Catalog, chosen: Sequence[Card] = ()) -> None:
        self.notes = list(listing.notes)
        self.rows = rows_of(listing, catalog)
        for row in self.rows:
            if row.card and stays_outside(row.card):
                row.zone = "extras"
        self._name_commanders_once()
        self._trim_command_zone()
        if not chosen:
            self._take_commander_from_title(listing.title, catalog)
        set_notes_aside(self.rows)
        self._find_unheaded_sideboard()
        self._settle_doubtful()
        if not self.zone("commander"):
            self._infer(listing.title, chosen)
        self._split_command_zone()
        if chosen:
            self._choose(chosen)
        self._drop_repeated_commanders()

    def zone(self, *zones: Zone) -> list[CardRow]:
        return [row for row in self.rows if row.zone in zones]

    @property
    def _size(self) -> int:
        return size_of(self.zone("main", "commander"))

    def _name_commanders_once(self) -> None:
        """Keep only the first mention of a commander that a document names in several places."""
        first: dict[Card | None, CardRow] = {}
        for row in self.zone("commander"):
            if row.card and first.setdefault(row.card, row).group != row.group:
                row.zone = "notes"

    def _trim_command_zone(self) -> None:
        """Move cards to the deck if all of it follows a `Commander` or `Companion` heading."""
        zone = self.zone("commander")
        count = next((n for n in (2, 1) if is_command_zone(zone[:n])), 0)
        if size_of(zone) > 10 or (size_of(zone) > 3 and not self.zone("main")):
            _move(zone[count:], "main")
            if count:
                self.notes.append(
                    f"Took only {_names(zone[:count])} as commander, of those listed."
                )
        _move(self.zone("companion")[1:], "sideboard" if self.zone("main") else "main")

    def _take_commander_from_title(self, title: str, catalog: Catalog) -> None:
        """Add the card that the title names as commander, if the list does not hold it."""
        cards = cards_named(title.strip("#/*= "), catalog)
        rows = [CardRow(card.name, zone="commander", card=card) for card in cards]
        is_listed = any(row.card in cards for row in self.zone("main", "sideboard"))
        if not rows or is_listed or self.zone("commander"):
            return
        main = self.zone("main")
        if leads_deck(rows, main) and not (self._size == DECK_SIZE and candidates(main)):
            self.rows += rows
            self.notes.append(f"Took the title, {_names(rows)}, for the commander.")

    def _find_unheaded_sideboard(self) -> None:
        """Find a sideboard that only a blank line separates from the deck, as Arena writes it."""
        blocks = blocks_of(self.zone("main"))
        if len(blocks) != 2 or self.zone("sideboard") or is_command_zone(last := blocks[1]):
            return
        before = self._size - size_of(last)
        marked = bool(self.zone("commander"))
        holds_commander = (
            before in (DECK_SIZE - 2, DECK_SIZE - 1)
            and size_of(last) > 3
            and any(row.card and row.card.can_lead for row in last)
        )
        constructed = before == _CONSTRUCTED_SIZE and size_of(last) == _CONSTRUCTED_SIDEBOARD
        if before == DECK_SIZE or (not marked and (holds_commander or constructed)):
            _move(last, "sideboard")
            self.notes.append(f"Took the last block{where(last)} for a sideboard.")

    def _settle_doubtful(self) -> None:
        """Move the cards under a heading such as `Maybe` or `Tokens` to a deck that needs them.

        Such a group moves if it makes exactly a hundred. Real cards under `Tokens` or `Extras` also
        move if they merely fit.
        """
        for zone, heading in _DOUBTFUL_HEADINGS.items():
            rows = [row for row in self.zone(zone) if row.doubtful]
            room = DECK_SIZE - self._size - size_of(rows)
            real = all(row.card for row in rows)
            if rows and (room == 0 or (room > 0 and real and zone != "maybeboard")):
                _move(rows, "main")
                self.notes.append(
                    f"Counted the cards under {heading}{where(rows)}, since the deck needs them."
                )

    def _infer(self, title: str, chosen: Sequence[Card]) -> None:
        guess = infer_commander(self.zone("main"), self.zone("sideboard"), title)
        if guess is None or (chosen and not any(row.card in chosen for row in guess.rows)):
            return
        for row in guess.rows:
            self._promote(row)
        self._split_command_zone()
        if not chosen:
            names = _names(self.zone("commander"))
            self.notes.append(
                f"No commander is marked; inferred {names}, {guess.why}. "
                "If that is wrong, use --commander."
            )

    def _promote(self, row: CardRow) -> None:
        if row.quantity > 1:
            self.rows.append(replace(row, quantity=row.quantity - 1))
        row.zone, row.quantity = "commander", 1

    def _split_command_zone(self) -> None:
        zone = self.zone("commander")
        _, companion = split_command_zone([row.card for row in zone if row.card])
        _move([row for row in zone if companion and row.card == companion], "companion")
        # A Doctor's companion is a commander, whatever the word suggests.
        for row in self.zone("companion"):
            if row.card and not is_companion(row.card) and is_command_zone([*zone, row]):
                row.zone = "commander"

    def _choose(self, chosen: Sequence[Card]) -> None:
        _move([row for row in self.zone("commander") if row.card not in chosen], "main")
        for card in chosen:
            rows = [row for row in self.rows if row.card == card]
            rows.sort(key=lambda row: (row.zone != "commander", row.zone != "main"))
            if rows:
                self._promote(rows[0])
            else:
                self.rows.append(CardRow(card.name, zone="commander", card=card))
                self.notes.append(f"{card.name} is not in the file, and was added as commander.")

    def _drop_repeated_commanders(self) -> None:
        """Count a commander once if the file lists it on its own and again among the hundred."""
        commanders = {row.card for row in self.zone("commander") if row.card}
        repeats = [row for row in self.zone("main") if row.card in commanders]
        only_named = not any(row.group.is_counted for row in self.zone("commander"))
        is_surplus = only_named or len(commanders) == self._size - DECK_SIZE
        if repeats and size_of(repeats) == len(commanders) and is_surplus:
            self.rows = [row for row in self.rows if row not in repeats]
            self.notes.append(
                f"Counted {_names(repeats)} once, though listed again{where(repeats)}."
            )


def rows_of(listing: Listing, catalog: Catalog) -> list[CardRow]:
    """Pair each entry of at least one copy with its card.

    Two partners in one name give two rows.
    """
    rows = []
    for entry in listing.entries:
        if entry.quantity:
            cards = cards_named(entry.name, catalog)
            if entry.zone == "commander" and not cards:
                cards = cards_named(entry.name.replace(" and ", " + "), catalog)
            row = CardRow(**vars(entry), card=cards[0] if cards else None)
            rows += [replace(row, name=c.name, card=c) for c in cards] if cards[1:] else [row]
    return rows


def _move(rows: Sequence[CardRow], zone: Zone) -> None:
    for row in rows:
        row.zone = zone


def _names(rows: Sequence[CardRow]) -> str:
    return " + ".join(row.card.name if row.card else repr(row.name) for row in rows)
