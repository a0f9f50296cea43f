"""Games, positions and moves as people write them: KIF, position lists and Japanese notation."""
