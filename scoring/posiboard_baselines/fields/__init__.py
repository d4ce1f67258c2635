"""What a phone measures at each place of a building, with how sure that is, also where nobody has walked."""
