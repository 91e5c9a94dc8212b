"""A Django shop that knows nothing of Semel. It notes each payment in the file SHOP_LEDGER."""

import hashlib
import os
import time

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import path

LEDGER = os.environ["SHOP_LEDGER"]

settings.configure(
    SECRET_KEY="test",
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1"],
    MIDDLEWARE=[
        "corsheaders.middleware.CorsMiddleware",
        "django.middleware.gzip.GZipMiddleware",
        "django.middleware.common.CommonMiddleware",
    ],
    CORS_ALLOWED_ORIGINS=os.environ["SHOP_ORIGINS"].split(),
    CORS_ALLOW_CREDENTIALS=True,
    CORS_ALLOW_HEADERS=["content-type", "idempotency-key"],
)


def note(request):
    request.read()
    with open(LEDGER, "a", encoding="utf-8") as ledger:
        ledger.write(request.headers.get("Idempotency-Key", "-") + "\n")


def pay(request):
    files = {name: hashlib.sha256(file.read()).hexdigest() for name, file in request.FILES.items()}
    note(request)
    time.sleep(float(request.GET.get("pause", 0)))
    receipt = {"form": dict(request.POST), "query": dict(request.GET), "files": files}
    return JsonResponse({**receipt, "terms": "Paid in full. " * 50}, status=201)


def checkout(request):
    note(request)
    return redirect("/thanks")


def export(request):
    note(request)
    return StreamingHttpResponse((f"{row},paid\n" for row in range(5000)), content_type="text/csv")


def broken(request):
    note(request)
    raise RuntimeError("The provider is gone")


def health(request):
    return HttpResponse(status=503 if os.path.exists(f"{LEDGER}.{request.META['SERVER_PORT']}") else 200)


urlpatterns = [
    path("pay", pay),
    path("checkout", checkout),
    path("export", export),
    path("broken", broken),
    path("private", lambda request: HttpResponse("Sign in", status=401)),
    path("page", lambda request: HttpResponse("<!doctype html><title>Shop</title><body>")),
    path("health", health),
]

application = get_wsgi_application()
