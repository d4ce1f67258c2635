"""The organizers' pages. They show the ground truth, so each goes through `common.organizing`."""
