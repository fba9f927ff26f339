"""The baseline: plan, feedback and build with the harness and git alone. Prints when each part ended."""

import asyncio
import subprocess
import sys
import time
import uuid
from pathlib import Path

import claude_agent_sdk as sdk
import httpx

url, repository, token, number = sys.argv[1:]
forge = httpx.Client(base_url=f"{url}/api/v1/repos/{repository}", headers={"Authorization": f"token {token}"})
branch, session, checkout = f"bare-{number}", str(uuid.uuid4()), Path("checkout").resolve()


def git(*arguments, folder=checkout):
    subprocess.run(["git", "-c", f"http.extraHeader=Authorization: token {token}", *arguments], cwd=folder, check=True)


async def turn(prompt, field, **options):
    options = sdk.ClaudeAgentOptions(
        cwd=checkout,
        model="claude-opus-5-6",
        system_prompt={"type": "preset", "preset": "claude_code", "append": f"You work in {repository}."},
        output_format={"type": "json_schema", "schema": {"type": "object", "properties": {field: {"type": "string"}}}},
        setting_sources=[],
        **options,
    )
    async with sdk.ClaudeSDKClient(options) as client:
        await client.query(prompt)
        return [message async for message in client.receive_response()][-1].structured_output[field]


async def plan(prompt, **options):
    text = await turn(prompt, "plan", tools=["Read", "Glob", "Grep"], permission_mode="dontAsk", **options)
    (checkout / "PLAN.md").write_text(text)
    git("add", "PLAN.md")
    git("commit", "-qm", "Plan")
    git("push", "-q", "origin", branch)
    forge.post(f"/issues/{number}/comments", json={"body": text}).raise_for_status()


async def main():
    issue = forge.get(f"/issues/{number}").json()
    git("clone", "-q", f"{url}/{repository}.git", checkout, folder=".")
    git("checkout", "-qb", branch)
    await plan(f"Write a plan for: {issue['body']}", session_id=session)
    print(time.time())
    comments = forge.get(f"/issues/{number}/comments").json()
    await plan(f"Revise your plan: {comments[-1]['body']}", resume=session)
    print(time.time())
    forge.post("/pulls", json={"head": branch, "base": "main", "title": "WIP: Bare"}).raise_for_status()
    tools = ["Read", "Glob", "Grep", "Edit", "Write", "Bash"]
    await turn("Implement this plan", "summary", tools=tools, permission_mode="bypassPermissions", resume=session)
    git("push", "-q", "origin", branch)
    print(time.time())


asyncio.run(main())
