from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from backends.db import database
from backends.web.problems import Problem, problem_of


class ProblemMiddleware(MiddlewareMixin):
    """Turns a `Problem` or an outage in a plain Django view into the API's problem JSON."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        is_ours = isinstance(error, (Problem, *database.OUTAGE_ERRORS))
        problem = problem_of(error) if is_ours else None
        return problem.as_response() if problem else None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return Problem(404, "There is nothing at this address.").as_response()


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return Problem(400, "The request is malformed, or names a host that is not ours.").as_response()


def server_error(request: HttpRequest) -> HttpResponse:
    return Problem(500, "Something went wrong on our side.").as_response()
