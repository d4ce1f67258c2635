"""What the API's views share."""

from typing import Any, cast

from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.views import APIView

from posiboard.accounts.models import User


class ErrorsSerializer(serializers.Serializer[Any]):
    errors = serializers.ListField(child=serializers.CharField(), help_text="Every cause, in words.")  # type: ignore[assignment]


def refused(description: str) -> OpenApiResponse:
    return OpenApiResponse(ErrorsSerializer, description)


def validated(serializer: serializers.BaseSerializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class SignedInView(APIView):
    permission_classes = [IsAuthenticated]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)
