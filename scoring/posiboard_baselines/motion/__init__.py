"""How a walker moves: steps, headings, heights, walls, and a particle filter that follows them."""
