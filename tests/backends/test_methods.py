import pytest
from django.test import Client


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
@pytest.mark.parametrize(
    "path", ["/readyz", "/api/docs", "/api/schema", f"/images/{'0' * 32}.webp"]
)
def test_a_write_to_a_read_only_route_is_a_405_problem(path, method):
    response = Client(enforce_csrf_checks=True).generic(method, path)
    assert (response.status_code, response["Allow"]) == (405, "GET, HEAD")
    assert response["Content-Type"] == "application/problem+json"
    assert response.json()["code"] == "method_not_allowed"
