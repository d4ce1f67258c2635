"""Your API tokens."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from posiboard.accounts import services
from posiboard.accounts.models import Token
from posiboard.api.base import SignedInView, validated


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "label", "created"]
        read_only_fields = ["created"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.SerializerMethodField(help_text="Shown only now.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]

    def get_token(self, token: Token) -> str:
        return str(self.context["secret"])


@extend_schema(tags=["Tokens"])
class TokensView(SignedInView):
    @extend_schema(operation_id="list_tokens", summary="Your tokens", responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(TokenSerializer(self.user.tokens.all(), many=True).data)

    @extend_schema(
        operation_id="create_token",
        summary="Make a token",
        request=TokenSerializer,
        responses={201: NewTokenSerializer},
    )
    def post(self, request: Request) -> Response:
        secret = services.issue_token(self.user, validated(TokenSerializer(data=request.data))["label"])
        token = self.user.tokens.get(digest=Token.digest_of(secret))
        reply = NewTokenSerializer(token, context={"secret": secret}).data
        return Response(reply, 201, headers={"Cache-Control": "no-store"})


@extend_schema(tags=["Tokens"])
class TokenView(SignedInView):
    @extend_schema(operation_id="revoke_token", summary="Revoke a token", responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        services.revoke_token(self.user, pk)
        return Response(status=204)
