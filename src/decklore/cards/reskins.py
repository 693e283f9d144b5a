"""Flavour names that are known without fetching any printings."""

GODZILLA_SERIES = {
    "Anguirus, Armored Killer": "Gemrazer",
    "Babygodzilla, Ruin Reborn": "Pollywog Symbiote",
    "Battra, Dark Destroyer": "Dirge Bat",
    "Bio-Quartz Spacegodzilla": "Brokkos, Apex of Forever",
    "Biollante, Plant Beast Form": "Nethroi, Apex of Death",
    "Destoroyah, Perfect Lifeform": "Everquill Phoenix",
    "Dorat, the Perfect Pet": "Sprite Dragon",
    "Ghidorah, King of the Cosmos": "Illuna, Apex of Wishes",
    "Gigan, Cyberclaw Terror": "Gyruda, Doom of Depths",
    "Godzilla, Doom Inevitable": "Yidaro, Wandering Monster",
    "Godzilla, King of the Monsters": "Zilortha, Strength Incarnate",
    "Godzilla, Primeval Champion": "Titanoth Rex",
    "King Caesar, Ancient Guardian": "Huntmaster Liger",
    "King Caesar, Awoken Titan": "Snapdax, Apex of the Hunt",
    "Mechagodzilla, the Weapon": "Crystalline Giant",
    "Mothra's Giant Cocoon": "Mysterious Egg",
    "Mothra, Supersonic Queen": "Luminous Broodmoth",
    "Rodan, Titan of Winged Fury": "Vadrok, Apex of Thunder",
    "Spacegodzilla, Death Corona": "Void Beckoner",
    "Spacegodzilla, Void Invader": "Void Beckoner",
}
"""Ikoria's reskins, a closed series. For years, one of them was its card's only paper name."""
