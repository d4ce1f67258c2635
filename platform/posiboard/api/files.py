"""What a competition hands out."""

from pathlib import PurePosixPath
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from posiboard.api.base import refused
from posiboard.datasets.downloads import Download, public_downloads
from posiboard.datasets.models import Logfile
from posiboard.datasets.selectors import get_downloadable


class _DownloadSerializer(serializers.Serializer[Any]):
    bytes = serializers.IntegerField(source="size")
    sha256 = serializers.CharField()
    url = serializers.SerializerMethodField(help_text="Takes your token, and `Range`.")

    def get_url(self, download: Download) -> str:
        return str(self.context["request"].build_absolute_uri(download.url))


class LogfileSerializer(_DownloadSerializer):
    name = serializers.SerializerMethodField(help_text="Without an extension.")
    role = serializers.ChoiceField(Logfile.Role.values)

    def get_name(self, download: Download) -> str:
        return PurePosixPath(download.name).stem


class FileSerializer(_DownloadSerializer):
    path = serializers.CharField(help_text="Such as `evaluation/logfile01.txt` or `maps/maps.cal`.")


_FOR_APPROVED_TEAMS = refused("The files are for approved teams only.")


@extend_schema(tags=["Data"])
class LogfilesView(APIView):
    @extend_schema(
        operation_id="list_logfiles",
        summary="The logfiles that can be downloaded now",
        responses={200: LogfileSerializer(many=True), 403: _FOR_APPROVED_TEAMS},
    )
    def get(self, request: Request, slug: str) -> Response:
        logfiles = [each for each in _downloads(request, slug) if isinstance(each.source, Logfile)]
        return Response(LogfileSerializer(logfiles, many=True, context={"request": request}).data)


@extend_schema(tags=["Data"])
class FilesView(APIView):
    @extend_schema(
        operation_id="list_files",
        summary="Every file that can be downloaded now: logfiles, floor maps and the rest",
        responses={200: FileSerializer(many=True), 403: _FOR_APPROVED_TEAMS},
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(
            FileSerializer(_downloads(request, slug), many=True, context={"request": request}).data
        )


def _downloads(request: Request, slug: str) -> list[Download]:
    return public_downloads(get_downloadable(request.user, slug))
