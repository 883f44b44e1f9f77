"""The real clients, in the test's HOME and folder, with nothing to talk to but a mock model.

Each `prepare` writes what a user would have before connecting, with telemetry and updates off.
"""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from hosts.clients import client_named
from tests.clients.dialects import Call
from tests.clients.mock_model import mock_model, tool_call
from tests.helpers import run_json

PROMPT = "Carry on."
_SECONDS = 180


class Agent:
    tool_prefix = "mcp__memvet__"
    shell_tool, read_tool = ("bash", "command"), ("read", "path")
    write_tool = ("write", "path")
    permissions = ()  # the arguments that let it run commands unasked

    def __init__(self, programs):
        self.client = client_named(self.name)
        self.program = programs / self.name
        # MEMVET_HOME is left out: what `connect` wrote has to be enough.
        self.environment = {
            "HOME": str(Path.home()),
            "PATH": f"{programs}{os.pathsep}{os.defpath}",
            "DO_NOT_TRACK": "1",
            **self.variables,
        }

    def write(self, name, settings):
        path = self.client.folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings if isinstance(settings, str) else json.dumps(settings, indent=4))

    def connect(self):
        run_json("connect", self.name)
        self.trust()

    def trust(self):
        """Accept the hooks as they now stand, in a client that asks."""

    def call(self, tool, **arguments):
        return tool_call(self.tool_prefix + tool, **arguments)

    def shell(self, command):
        name, argument = self.shell_tool
        return tool_call(name, **{argument: command})

    def read(self, path):
        name, argument = self.read_tool
        return tool_call(name, **{argument: os.path.abspath(path)})

    def create(self, path):
        name, argument = self.write_tool
        return tool_call(name, **{argument: os.path.abspath(path)}, content="one = 1\n")

    def play(self, *calls, prompt=PROMPT, resume=False, may_run=False):
        """One session in which the model makes these calls; the requests that it was sent."""
        with mock_model(*calls) as model:
            words, variables = self.launch(model.url, prompt, resume)
            # The mock refuses to be a proxy, so any other request fails without leaving loopback.
            variables |= {"HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
            result = subprocess.run(
                [self.program, *words, *(self.permissions if may_run else ())],
                env=self.environment | {"PWD": os.getcwd()} | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_SECONDS,
            )
        assert result.returncode == 0, result.stdout + result.stderr
        assert len(model.requests) > len(calls), result.stdout + result.stderr
        return model.requests


class Claude(Agent):
    name, folder_variable = "claude", "CLAUDE_CONFIG_DIR"
    shell_tool, read_tool = ("Bash", "command"), ("Read", "file_path")
    write_tool = ("Write", "file_path")
    permissions = ("--allowedTools", "Bash,Write")
    variables = {
        "ANTHROPIC_API_KEY": "not-a-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_TELEMETRY": "1",
    }

    def prepare(self):
        self.write("settings.json", {"env": {"SHOP": "test"}})

    def launch(self, url, prompt, resume):
        words = ["-p", prompt, "--permission-mode", "default", *["--continue"] * resume]
        return words, {"ANTHROPIC_BASE_URL": url}


class Codex(Agent):
    name, folder_variable = "codex", "CODEX_HOME"
    variables = {"MOCK_API_KEY": "not-a-key"}
    shell_tool = ("exec_command", "cmd")
    permissions = ("--sandbox", "danger-full-access")  # a container may not allow its sandbox
    _overrides = ()

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+one = 1\n*** End Patch"
        return Call("apply_patch", patch)

    def prepare(self):
        self.write(
            "config.toml",
            "check_for_update_on_startup = false  # pinned\n"
            "analytics.enabled = false\n"
            "feedback.enabled = false\n"
            'otel.metrics_exporter = "none"\n\n'
            "[features]\napps = false\nplugins = false\n\n"
            f'[projects.{json.dumps(os.getcwd())}]\ntrust_level = "trusted"\n',
        )

    def trust(self):
        """As the user would, but by a flag, which leaves the config alone."""
        states = ", ".join(
            f'{json.dumps(hook["key"])} = {{trusted_hash = "{hook["currentHash"]}"}}'
            for hook in self._hooks()
        )
        # Codex waits only a second for a server that isn't required; a busy machine can miss that.
        self._overrides = (f"hooks.state={{{states}}}", "mcp_servers.memvet.required=true")

    def _hooks(self):
        with self.serving() as ask:
            return ask("hooks/list", cwds=[os.getcwd()])["data"][0]["hooks"]

    @contextmanager
    def serving(self):
        """Gives a function that calls Codex's app server, as its terminal and its app do."""
        with (
            mock_model() as model,
            subprocess.Popen(
                [self.program, *self._settings(model.url), "app-server"],
                env=self.environment | {"HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            ) as server,
        ):

            def ask(method, *, until=None, **params):
                question = {"id": method, "method": method, "params": params}
                print(json.dumps(question), file=server.stdin, flush=True)
                for line in map(json.loads, server.stdout):
                    if line.get("id") == method:
                        result = line["result"]
                        if not until:
                            break
                    elif until and line.get("method") == until:
                        break
                return result

            ask("initialize", clientInfo={"name": "test", "version": "0"})
            yield ask

    def _settings(self, url):
        provider = f'{{name = "mock", base_url = "{url}/v1", env_key = "MOCK_API_KEY"}}'
        settings = ('model_provider="mock"', f"model_providers.mock={provider}", *self._overrides)
        return [f"--config={setting}" for setting in settings]

    def launch(self, url, prompt, resume):
        words = ["exec", "--skip-git-repo-check", *["resume", "--last"] * resume, prompt]
        return [*self._settings(url), *words], {}


class OpenCode(Agent):
    name, folder_variable, tool_prefix = "opencode", "OPENCODE_CONFIG_DIR", "memvet_"
    read_tool, write_tool = ("read", "filePath"), ("write", "filePath")
    variables = {
        f"OPENCODE_DISABLE_{feature}": "1"
        for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE")
    }

    def prepare(self):
        options = {"baseURL": "{env:MOCK_URL}/v1", "apiKey": "not-a-key"}
        models = {"m": {"limit": {"context": 200_000, "output": 8000}}}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}
        settings = {
            "model": "mock/m",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
        }
        self.write("opencode.json", settings)

    def launch(self, url, prompt, resume):
        # It tries to install a package at each start, which the mock refuses.
        npm = {"npm_config_registry": url, "npm_config_fetch_retries": "0"}
        return ["run", prompt, *["--continue"] * resume], {"MOCK_URL": url, **npm}


class Gemini(Agent):
    name, folder_variable, tool_prefix = "gemini", "GEMINI_CLI_HOME", "mcp_memvet_"
    shell_tool, read_tool = ("run_shell_command", "command"), ("read_file", "file_path")
    write_tool = ("write_file", "file_path")
    permissions = ("--approval-mode", "yolo")
    variables = {"GEMINI_API_KEY": "not-a-key", "GEMINI_CLI_NO_RELAUNCH": "true"}

    def prepare(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
        }
        self.write("settings.json", settings)
        self.write("trustedFolders.json", {os.getcwd(): "TRUST_FOLDER"})

    def launch(self, url, prompt, resume):
        words = ["-m", "gemini-2.5-pro", "-p", prompt, *["--resume", "latest"] * resume]
        return words, {"GOOGLE_GEMINI_BASE_URL": url}


class Pi(Agent):
    name, folder_variable = "pi", "PI_CODING_AGENT_DIR"
    variables = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def create(self, path):
        """With the "@" that some models put before a path, and that Pi drops."""
        return tool_call("write", path=f"@{path}", content="one = 1\n")

    def prepare(self):
        self.write("mcp.json", {"mcpServers": {}})
        self.write("settings.json", {"compaction": {"keepRecentTokens": 1}})

    def launch(self, url, prompt, resume):
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "not-a-key"}
        self.write("models.json", {"providers": {"mock": provider | {"models": [{"id": "m"}]}}})
        return ["--provider", "mock", "--model", "m", *["--continue"] * resume, "-p", prompt], {}


AGENTS = {agent.name: agent for agent in (Claude, Codex, OpenCode, Gemini, Pi)}
