"""An admin's first hour: the set-up link, a second factor, the team, a source, a connector and the policy."""

import base64
import hmac
import re
import time

from playwright.sync_api import expect
from test_containment import PASSWORD as MACHINE_PASSWORD
from test_containment import crowdsec  # noqa: F401
from test_loop import go

PASSWORD = "correct horse battery"


def code(key, steps_ahead=0):
    """RFC 6238, worked out apart from the library that Vigie uses."""
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(base64.b32decode(key), step.to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def enrol(page):
    key = page.locator(".snippet pre").inner_text()
    page.get_by_label("six-digit code").fill(code(key))
    page.get_by_role("button", name="Turn it on").click()
    expect(page.get_by_role("heading", name="Keep these recovery codes")).to_be_visible()
    return key, page.locator(".snippet pre").inner_text().split()


def sign_in_again(page, name, second_factor):
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Code from your app").fill(second_factor)


def test_an_admins_first_hour(serve, look, crowdsec):  # noqa: F811
    vigie = serve("--no-model")
    admin = vigie.visitor()
    notices, main = admin.locator("#notices"), admin.locator("main")
    admin.goto(re.search(r"http\S+/setup\S+", vigie.welcome)[0])
    admin.get_by_label("Name").fill("owner")
    admin.get_by_label("Password").fill(PASSWORD)
    admin.get_by_role("button", name="Create and sign in").click()

    admin.get_by_role("link", name="owner").click()
    admin.get_by_role("link", name="Set up a second factor").click()
    admin.get_by_label("six-digit code").fill("12345")
    admin.get_by_role("button", name="Turn it on").click()
    expect(notices).to_contain_text("That code is wrong")
    look(admin, "enrol")
    key, _ = enrol(admin)
    look(admin, "recovery-codes")
    sign_in_again(admin, "owner", code(key, 1))
    look(admin, "code")
    admin.get_by_label("Code from your app").press("Enter")

    go(admin, "Users")
    admin.get_by_label("Name").fill("night-lead")
    admin.get_by_label("Role").select_option("incident_lead")
    admin.get_by_role("button", name="Create").click()
    link = admin.locator(".highlighted pre").inner_text()
    look(admin, "invitation")
    # The newcomer has no JavaScript.
    lead = vigie.visitor(java_script_enabled=False)
    admin.goto(link)
    look(admin, "welcome")
    lead.goto(link)
    lead.get_by_label("Password").fill(PASSWORD)
    lead.get_by_role("button", name="Save and sign in").click()
    expect(lead.get_by_role("navigation", name="Main")).to_be_visible()
    assert admin.goto(link).status == 403

    admin.goto("/users")
    look(admin, "accounts")
    admin.get_by_role("link", name="Single sign-on").click()
    look(admin, "single-sign-on")
    admin.get_by_role("link", name="Roles").click()
    admin.get_by_label("admin may read audit").check()
    admin.get_by_label("incident_lead may import alerts").uncheck()
    admin.get_by_label("Add a role").fill("night_shift")
    admin.get_by_role("button", name="Show the changes").click()
    expect(admin.locator(".diff .removed")).to_contain_text("import alerts")
    expect(main).to_contain_text("This widens your own rights")
    look(admin, "roles")
    assert lead.goto("/import").status == 200
    admin.get_by_role("button", name="Apply these changes").click()
    expect(notices).to_contain_text("Saved")
    assert lead.reload().status == 403

    go(admin, "Sources")
    admin.get_by_label("Name").fill("edge")
    admin.get_by_role("button", name="Create").click()
    token = admin.locator(".highlighted pre").inner_text()
    alert = {"time": "2026-03-02T09:11:04Z", "title": "SSH login after many failures"}
    assert admin.request.post(f"/api/v1/ingest?token={token}", data=alert).json()["accepted"] == 1

    go(admin, "Connectors")
    admin.get_by_role("link", name="CrowdSec").click()
    admin.get_by_label("Address of the local API").fill(f"http://127.0.0.1:{crowdsec.server_port}")
    admin.get_by_label("Machine name").fill("vigie")
    admin.get_by_label("Machine password").fill(MACHINE_PASSWORD)
    admin.get_by_role("button", name="Save").click()
    admin.get_by_role("button", name="Test the connection").click()
    expect(notices).to_contain_text("It works")
    admin.get_by_role("button", name="Switch it on").click()
    expect(admin.get_by_role("heading", name="It is on")).to_be_visible()

    go(admin, "Policy")
    editor = admin.get_by_label("Policy in YAML")
    editor.fill(editor.input_value().replace("require_totp: []", "require_totp: [admin, incident_lead]"))
    admin.get_by_role("button", name="Check and show the changes").click()
    expect(admin.locator(".diff .added")).to_contain_text("require_totp")
    admin.get_by_role("button", name="Apply").click()
    expect(notices).to_contain_text("Version 1 is in force")

    lead.goto("/queue")
    expect(lead.locator("main")).to_contain_text("Your role needs one")
    _, recovery_codes = enrol(lead)
    sign_in_again(lead, "night-lead", recovery_codes[0])
    lead.get_by_role("button", name="Sign in").click()
    go(lead, "Queue")
    expect(lead.locator("main")).to_contain_text(alert["title"])

    admin.goto("/account")
    admin.get_by_label("What it is for").fill("Weekly report")
    admin.get_by_role("button", name="Make the token").click()
    bearer = {"Authorization": f"Bearer {admin.locator('.highlighted pre').inner_text()}"}
    assert admin.request.get("/api/v1/alerts", headers=bearer).json()["total"] == 1
    look(admin, "own-account")
    admin.goto("/users/tokens")
    look(admin, "tokens")
    admin.get_by_role("button", name="Revoke token").click()
    expect(notices).to_contain_text("Revoked 1 token")
    assert admin.request.get("/api/v1/alerts", headers=bearer).status == 401

    admin.goto("/users")
    admin.get_by_role("link", name="night-lead").click()
    expect(main).to_contain_text("9 recovery codes")
    look(admin, "user")
    admin.get_by_role("button", name="End them all").click()
    expect(main).to_contain_text("Not signed in anywhere")
    lead.reload()
    expect(lead.get_by_role("heading", name="Sign in")).to_be_visible()
