from posiboard.core.queue import on_sweep
from posiboard.portal.services import drop_old_drafts

on_sweep(drop_old_drafts)
