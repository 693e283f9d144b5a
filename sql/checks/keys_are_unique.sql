-- One row per repeated key, naming its table. A card repeated in a deck fails bitsets_count_the_cards.
-- Each table has a query of its own, so that a build runs only those of the tables that it fills.
select 'cards' from cards group by card_id having count(*) > 1;
select 'cards' from cards group by name having count(*) > 1;
select 'decks' from decks group by deck_id having count(*) > 1;
select 'edhrec_commanders' from edhrec_commanders group by commander having count(*) > 1;
select 'edhrec_shares' from edhrec_shares group by card having count(*) > 1;
select 'edhrec_commander_history' from edhrec_commander_history
group by commander, day having count(*) > 1;
select 'edhrec_card_history' from internal.edhrec_card_totals group by card_id, day having count(*) > 1;
select 'earlier prices' from internal.earlier_price_changes group by card_id, day having count(*) > 1;
select 'recent prices' from internal.recent_price_changes group by card_id, day having count(*) > 1;
select 'legality_history' from legality_history group by card, format, day having count(*) > 1;
select 'tags' from tags group by tag having count(*) > 1;
select 'card_tags' from card_tags group by card, tag having count(*) > 1;
select 'combos' from combos group by combo_id having count(*) > 1;
select 'combo_cards' from combo_cards group by combo_id, card having count(*) > 1;
select 'unresolved_names' from unresolved_names group by name having count(*) > 1;
select 'tournament_results' from tournament_results group by source, source_id having count(*) > 1;
select 'matches' from matches
group by source, source_id, round_number, opponent_source, opponent_source_id having count(*) > 1;
select 'matchups' from matchups group by format, commander, opponent having count(*) > 1;
select 'card_results' from card_results group by format, commander, card having count(*) > 1;
select 'sets' from sets group by set_code having count(*) > 1;
select 'printings' from printings group by card, set_code having count(*) > 1;
select 'events' from events group by event_id having count(*) > 1;
select 'metagame' from metagame group by source, source_id having count(*) > 1;
select 'deck_builds' from deck_builds group by deck_id having count(*) > 1;
select 'commander_history' from commander_history group by format, commander, month having count(*) > 1;
select 'commander_trends' from commander_trends group by format, commander having count(*) > 1;
select 'partitions' from partitions group by format, identity having count(*) > 1;
select 'popularity' from popularity group by format, identity, card having count(*) > 1;
select 'communities' from communities group by format, identity, card having count(*) > 1;
select 'card_bitsets' from card_bitsets group by format, identity, card having count(*) > 1;
select 'deck_bitsets' from deck_bitsets group by deck_id having count(*) > 1;
select 'bit_cards' from bit_cards group by format, identity, position having count(*) > 1;
select 'bit_decks' from bit_decks group by format, identity, position having count(*) > 1;
select 'internal.frequent_cards' from internal.frequent_cards
group by format, identity, card_id having count(*) > 1;
select 'strong_pairs' from strong_pairs
group by format, identity, card_a, card_b having count(*) > 1;
select 'card_shares' from card_shares group by format, card having count(*) > 1;
select 'commander_cards' from commander_cards group by format, commander, card having count(*) > 1;
select 'card_history' from card_history group by format, card, quarter having count(*) > 1;
select 'card_trends' from card_trends group by format, card having count(*) > 1;
select 'average_decks' from average_decks group by format, commander, card having count(*) > 1;
select 'commander_builds' from commander_builds group by format, commander, build having count(*) > 1;
select 'commander_results' from commander_results group by format, commander having count(*) > 1;
select 'role_norms' from role_norms group by format, identity, commander, role having count(*) > 1;
select 'synergies' from synergies group by format, card, other having count(*) > 1;
select 'internal.likeness' from internal.likeness group by card_id having count(*) > 1;
select 'internal.substitute_answers' from internal.substitute_answers
group by format, card_id having count(*) > 1;
select 'internal.card_functions' from internal.card_functions group by function having count(*) > 1;
select 'similar_cards' from similar_cards group by format, card, other having count(*) > 1;
select 'deck_combos' from deck_combos group by deck_id, combo_id having count(*) > 1;
select 'themes' from themes group by theme having count(*) > 1;
select 'theme_cards' from theme_cards group by theme, card having count(*) > 1;
select 'commander_themes' from commander_themes group by commander, theme having count(*) > 1;
select 'card_quality' from card_quality group by format, card having count(*) > 1;
select 'decks and rejections'
from (select source, source_id from decks union all select source, source_id from rejections)
group by source, source_id having count(*) > 1;
