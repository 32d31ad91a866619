from django.shortcuts import render
from django.urls import path


def share(request):
    return request.POST["email"]  # share


def report(request):
    return render(request, "report.html")


urlpatterns = [path("share", share), path("report", report)]
