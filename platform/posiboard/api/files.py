"""What a competition hands out."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from posiboard.api.base import refused, validated
from posiboard.competitions.access import get_competition
from posiboard.datasets.access import EVERY_FILE, files_for, get_downloadable
from posiboard.datasets.catalogue import listed_logfiles
from posiboard.datasets.downloads import Download, logfile_downloads, public_downloads
from posiboard.datasets.models import Logfile
from posiboard.datasets.releases import (
    ReleaseSummary,
    available_in,
    change_of,
    changes_in,
    citation_of,
    credits_of,
    files_in,
    release_downloads,
    release_numbered,
    summaries,
    summary_of,
)


# These three only describe the replies. `_listed` writes them, as a serializer is slow for thousands of rows.
class _DownloadSerializer(serializers.Serializer[Any]):
    bytes = serializers.IntegerField()
    sha256 = serializers.CharField()
    url = serializers.CharField(read_only=True, help_text="Takes your token, and `Range`.")


class LogfileSerializer(_DownloadSerializer):
    name = serializers.CharField(read_only=True, help_text="Without an extension.")
    role = serializers.ChoiceField(Logfile.Role.values)


class FileSerializer(_DownloadSerializer):
    path = serializers.CharField(help_text="Such as `evaluation/logfile01.txt` or `maps/maps.cal`.")


def _listed(
    request: Request, downloads: list[Download], naming: Callable[[Download], dict[str, str]]
) -> Response:
    origin = request.build_absolute_uri("/").removesuffix("/")
    return Response(
        [
            {"bytes": each.size, "sha256": each.sha256, "url": origin + each.url, **naming(each)}
            for each in downloads
        ]
    )


class ReleaseSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="release.number")
    published = serializers.DateTimeField(source="release.published")
    note = serializers.CharField(source="release.note", help_text="The organizers' words on what changed.")
    files = serializers.IntegerField(help_text="Also those that are for approved teams only.")
    bytes = serializers.IntegerField(source="size")
    withdrawn = serializers.IntegerField(
        help_text="How many more files it had, which are no longer handed out."
    )
    restricted = serializers.SerializerMethodField(help_text="How many of its files you may not download.")
    changes = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many files were `added`, `changed` and `removed`."
    )

    def get_restricted(self, summary: ReleaseSummary) -> int:
        files = self.context["files"]
        return 0 if files == EVERY_FILE else summary.files - available_in(summary.release, files).count()


class ReleaseDetailSerializer(ReleaseSerializer):
    paths = serializers.SerializerMethodField(
        help_text="Those `added`, `changed`, `removed` and `withdrawn`."
    )
    credits = serializers.SerializerMethodField(help_text="How many logfiles each contributor has recorded.")
    citation = serializers.SerializerMethodField()

    def get_paths(self, summary: ReleaseSummary) -> dict[str, list[str]]:
        release = summary.release
        withdrawn = files_in(release).filter(withdrawn=True)
        paths = {"added": [], "changed": [], "removed": [], "withdrawn": [str(each) for each in withdrawn]}
        for each in changes_in(release).values_list("folder", "name", "until", "is_changed", named=True):
            paths[change_of(each, release)].append(f"{each.folder}/{each.name}")
        return paths

    def get_credits(self, summary: ReleaseSummary) -> dict[str, int]:
        return dict(credits_of(summary.release))

    def get_citation(self, summary: ReleaseSummary) -> str:
        return citation_of(summary.release)


class _FilesQuery(serializers.Serializer[Any]):
    release = serializers.IntegerField(
        required=False,
        min_value=1,
        help_text="The files as this data release has them, and not as they are now.",
    )


_FOR_APPROVED_TEAMS = refused("The files are for approved teams only.")


@extend_schema(tags=["Data"])
class LogfilesView(APIView):
    @extend_schema(
        operation_id="list_logfiles",
        summary="The logfiles that you can download now",
        responses={200: LogfileSerializer(many=True), 403: _FOR_APPROVED_TEAMS},
    )
    def get(self, request: Request, slug: str) -> Response:
        competition, files = get_downloadable(request.user, slug)
        logfiles = logfile_downloads(competition, listed_logfiles(competition).filter(files))
        return _listed(
            request, logfiles, lambda each: {"name": each.name.rsplit(".", 1)[0], "role": each.role}
        )


@extend_schema(tags=["Data"])
class FilesView(APIView):
    @extend_schema(
        operation_id="list_files",
        summary="Every file that you can download now: logfiles, floor maps and the rest",
        parameters=[_FilesQuery],
        responses={200: FileSerializer(many=True), 403: _FOR_APPROVED_TEAMS},
    )
    def get(self, request: Request, slug: str) -> Response:
        competition, files = get_downloadable(request.user, slug)
        if number := validated(_FilesQuery(data=request.query_params)).get("release"):
            downloads = release_downloads(release_numbered(competition, number), files)
        else:
            downloads = public_downloads(competition, files)
        return _listed(request, downloads, lambda each: {"path": each.path})


@extend_schema(tags=["Data"])
class ReleasesView(APIView):
    @extend_schema(
        operation_id="list_releases",
        summary="The data releases, the newest first",
        responses=ReleaseSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        competition = get_competition(request.user, slug)
        context = {"files": files_for(request.user, competition)}
        return Response(ReleaseSerializer(summaries(competition), many=True, context=context).data)


@extend_schema(tags=["Data"])
class ReleaseView(APIView):
    @extend_schema(
        operation_id="get_release",
        summary="A data release: what changed, whom to credit, and how to cite it",
        responses=ReleaseDetailSerializer,
    )
    def get(self, request: Request, slug: str, release: int) -> Response:
        found = release_numbered(get_competition(request.user, slug), release)
        context = {"files": files_for(request.user, found.competition)}
        return Response(ReleaseDetailSerializer(summary_of(found), context=context).data)
