"""One module for each baseline. `posiboard_baselines.registry` lists them."""
