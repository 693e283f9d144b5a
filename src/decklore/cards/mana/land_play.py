"""Puts what a land does in one deck into the steps that a goldfish carries out."""

from dataclasses import dataclass, field

from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA
from decklore.cards.mana.deck_sources import Sources, snow_mana
from decklore.cards.mana.lands import ALWAYS, Condition, lands_to_enter, played_faces, untapped_if
from decklore.cards.mana.production import Ability as ManaAbility
from decklore.cards.mana.production import mana_abilities
from decklore.cards.text.effects import SELF, AddMana, Move
from decklore.cards.text.play import Ability, Play, Source
from decklore.cards.text.play_reader import read_play


@dataclass
class LandPlay(Play):
    """Its `sacrifices` are the lands that leave when it enters."""

    untapped_if: tuple[Condition, ...] = ()
    """A land that is delayed enters untapped if any of these holds."""
    finds: list[str] = field(default_factory=list)
    """The kinds of land that it can be exchanged for."""


def land_play(card: Card, sources: Sources, format: str) -> LandPlay:
    conditions = untapped_if(card, format)
    play = LandPlay() if ALWAYS in conditions else LandPlay(is_delayed=True, untapped_if=conditions)
    reliable = [ability for ability in mana_abilities(card) if ability.is_reliable]
    for ability in reliable:
        if ability.borrows_by not in ("fetching", "cycling"):
            play.sources.append(_source(card, ability, sources))
        if ability.is_for_all_lands and not ability.fewest_lands:
            play.land_colours |= ability.mana
    # How much a land makes, and what it takes to fetch, is worded as on any other permanent.
    read = read_play(card) if card.is_land else Play()
    play.sources += filter(_makes_several, read.sources)
    for fetch in (ability for ability in reliable if ability.borrows_by == "fetching"):
        play.finds.append(fetch.borrows)
        play.abilities += _paid_fetches(read) if play.sources else _fetches(fetch.borrows, play)
    if others := lands_to_enter(card):
        text = played_faces(card)[0][1]
        if "to its owner's hand" in text:
            play.sacrifices.append(Move("battlefield", "land", "hand", others))
        elif "sacrifice it unless" in text:
            play.is_delayed = True
        else:
            play.sacrifices.append(Move("battlefield", "land", "graveyard", others))
    return play


def _source(card: Card, ability: ManaAbility, sources: Sources) -> Source:
    mana = sources.supply(card, ability).mana
    condition = Condition(ability.needs) if ability.needs else None
    if ability.fewest_lands or ability.borrows:
        condition = Condition("land", ability.fewest_lands or 2)
    if ability.filter:
        return Source(AddMana(ability.filter.gives), (ability.filter.takes,))
    makes = AddMana((mana | snow_mana(card),) if mana else ())
    return Source(makes, (), condition, ability.only_for, mirrors=bool(ability.borrows))


def _makes_several(source: Source) -> bool:
    return bool(source.makes.amount.kind) or len(source.makes.mana) > len(source.mana_cost) + 1


def _fetches(kind: str, play: LandPlay) -> list[Ability]:
    """Exchange a land that makes no mana as soon as it enters."""

    def fetch(is_tapped: bool, condition: Condition | None = None) -> Ability:
        search = Move("library", kind, "battlefield", 1, is_tapped)
        leaves = Move("battlefield", SELF, "graveyard")
        return Ability("resolves", (leaves, search), condition=condition)

    if not play.untapped_if:
        return [fetch(play.is_delayed)]
    # The land is on the battlefield by now, so it counts towards its own condition.
    others = play.untapped_if[0].least
    return [fetch(True, Condition("land", 0, others)), fetch(False, Condition("land", others + 1))]


def _paid_fetches(read: Play) -> list[Ability]:
    """A land that is tapped to fetch also gives up its own mana."""
    return [
        ability._replace(mana_cost=(*ability.mana_cost, ANY_MANA))
        for ability in read.abilities
        if ability.event == "activated" and ability.sacrifices
    ]
