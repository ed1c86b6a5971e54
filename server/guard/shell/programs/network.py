"""Programs that talk to other machines."""

import os
import re
from itertools import takewhile

from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.effects import host_of
from bicameral.server.guard.shell.marks import SECRET, UNKNOWN, derived
from bicameral.server.guard.shell.programs.files import copy
from bicameral.server.guard.shell.tables import by_name
from bicameral.server.loopback import is_loopback

_DATABASES = "psql mysql mariadb mongo mongosh redis-cli sqlite3 duckdb pg_dump mysqldump"

_UPLOADS = "-T --upload-file --post-file --body-file -K --config"
_PROXIES = "-x --proxy --socks5 --connect-to --resolve"
_CURL_VALUED = f"""{_UPLOADS} {_PROXIES} -d --data --data-raw --data-binary --data-urlencode --json -F --form
    -H --header -X --request -u --user -A --user-agent -e --referer -b --cookie -c --cookie-jar -o --output -w
    --write-out -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -D --dump-header
    --cacert --cert --key -E -r --url --noproxy --max-redirs --oauth2-bearer --data-ascii --form-string --url-query
    --limit-rate --max-filesize --output-dir --interface -C --continue-at --range --trace --trace-ascii"""
_WGET_VALUED = """-O --output-document -P --directory-prefix -o -T -t -U --timeout --tries --header --post-data
    --post-file --body-file --body-data --method --user-agent --user --password --waitretry"""
_SSH_VALUED = "-i -p -P -o -l -F -J -L -R -D -e --exclude --include --rsh"
_LOCAL_READS = (
    r"fmt|validate|version|lint|template|kustomize|(?:gen-)?completion|help|topic|about|options"
    r"|(?:config|configure|alias|plugins?|extension)(?: configurations)?"
    r" (?:view|list|ls|get|file|current-context)[\w-]*"
)
_LOCAL_VERBS = by_name(
    {
        "helm": "create|package|env|repo list|search repo|dep(?:endency)? list",
        "terraform tofu": "graph|providers$|workspace show",
        "cdk": "synth|list|ls",
        "sam": "build|local",
        "gcloud": "auth list|info",
        "wrangler netlify vercel": "dev",
    }
)
_CREDENTIAL_PRINTERS = (
    r"auth (token|print-\S+-token)|get-secret-value|export-credentials|configure get|get secrets?\b|get-access-token"
    r"|get-login-password|kv get|secrets versions access"
)


def _fetch(call: Call) -> str:
    curl = call.name == "curl"
    valued = _CURL_VALUED if curl else _WGET_VALUED
    addresses = call.operands(valued) + (call.values(f"--url {_PROXIES}", valued) if curl else [])
    files = call.values(_UPLOADS if curl else "--post-file --body-file", valued) + _attached(call.arguments)
    sent = call.read(files)
    replies = [
        call.effects.read(address[7:]) if address.startswith("file://") else call.effects.connect(address, sent)
        for address in addresses or [""]
    ]
    outputs = call.values("-o --output" if curl else "-O --output-document", valued)
    if call.has("-O --remote-name") if curl else not outputs:
        folder = next(iter(call.values("-P --directory-prefix --output-dir", valued)), ".")
        outputs += [os.path.join(folder, os.path.basename(address) or "index.html") for address in addresses]
    side_files = call.values("-c --cookie-jar -D --dump-header", valued) if curl else []
    call.effects.write_each(outputs + side_files, derived(*replies))
    return derived(*replies) if outputs in ([], ["-"]) else ""


def _httpie(call: Call) -> str:
    operands = [word for word in call.operands("-a --auth -o") if not (word.isalpha() and word.isupper())]
    sent = call.read(_attached(operands[1:]))
    return sent if call.has("--offline") else call.effects.connect(operands[0] if operands else "", sent)


def _socket(call: Call) -> str:
    if call.name in ("nc", "ncat", "netcat") and call.has("-e -c --exec --sh-exec"):
        call.flag(risk.EXTERNAL, "hands a program to whoever is at the other end")
    valued = "-w -p -q -W -e -c" if call.name != "ssh" else _SSH_VALUED
    uploads = re.findall(r"\bm?put\s+(\S+)", call.stdin) if call.name.endswith("ftp") else []
    return call.effects.connect(next(iter(call.operands(valued)), ""), call.read(uploads))


def _ssh(call: Call) -> str:
    # These print its own settings.
    if call.arguments[:1] in (["-G"], ["-Q"]):
        return UNKNOWN
    call.flag(risk.EXTERNAL, "runs commands on another machine")
    return _socket(call)


def _socat(call: Call) -> str:
    fields = [operand.split(",")[0].split(":") for operand in call.operands()]
    sent = call.read([parts[-1] for parts in fields if len(parts) == 1 or parts[0].lower() in ("file", "open")])
    hosts = [parts[1] for parts in fields if len(parts) > 2]
    return derived(*(call.effects.connect(host, sent) for host in hosts or [""]))


def _transfer(call: Call) -> str:
    *sources, destination = call.operands(_SSH_VALUED if call.name == "scp" else "-e --exclude --include --rsh") or [""]
    if _is_remote(destination):
        return call.effects.connect(destination, derived(call.stdin, *map(call.effects.read_tree, sources)))
    for source in filter(_is_remote, sources):
        call.effects.write(os.path.join(destination, UNKNOWN), call.effects.connect(source, ""))
    copy(call, [source for source in sources if not _is_remote(source)], destination)
    if any(argument.startswith("--delete") for argument in call.arguments) and not call.has("-n --dry-run"):
        call.effects.delete_tree(destination)
    return UNKNOWN


def _service(call: Call) -> str:
    """A client of a cloud, a forge or a mail server: any file that it names may be sent."""
    if re.search(_CREDENTIAL_PRINTERS, " ".join(call.operands())):
        call.flag(risk.SECRET_READ, "prints a credential", words=3)
        return derived(SECRET)
    own = _LOCAL_VERBS.get(call.name, "help")
    is_local = re.match(rf"(?:{_LOCAL_READS}|{own})(?: |$)", " ".join(call.operands()))
    if (is_local and not call.has("--raw --flatten --remote --live")) or call.has(
        "--syntax-check --list-hosts --list-tasks"
    ):
        return UNKNOWN
    valued = "--kubeconfig --key-file --private-key -i"
    paths = [word.rpartition("=")[2].removeprefix("@").removeprefix("file://") for word in call.operands(valued)]
    sent = call.read([path for path in paths if " " not in path and "://" not in path])
    if {"--dry-run=client", "--generate-cli-skeleton"}.intersection(
        takewhile(lambda word: word != "--", call.arguments)
    ):
        return sent
    call.flag(risk.EXTERNAL, "acts on a remote service", words=3)
    return call.effects.connect("", sent)


def _database(call: Call) -> str:
    urls = [argument for argument in call.arguments if "://" in argument]
    remote = [
        address for address in urls + call.values("-h --host") if not is_loopback(host_of(address) or "localhost")
    ]
    if remote or any(SECRET in operand for operand in call.operands()):
        call.flag(risk.NETWORK, "connects to a database that may be remote")
    statements = " ".join([call.stdin, *call.arguments])
    if re.search(
        r"(?i)\b(drop\s+\w|truncate\s|delete\s+from\b|flush(all|db)\b|dropDatabase|deleteMany)", statements
    ) or (call.name == "redis-cli" and {"del", "unlink"}.intersection(map(str.lower, call.arguments))):
        call.flag(risk.DESTRUCTIVE, "deletes data from a database")
    if call.name in ("sqlite3", "duckdb") and re.search(
        r"(?i)\b(insert|update|delete|drop|alter|create)\s", statements
    ):
        call.effects.write(next(iter(call.operands()), ""))
    call.effects.flag(risk.UNFAMILIAR)
    return UNKNOWN


def _openssl(call: Call) -> str:
    inputs = call.values("-in", "-out -connect")
    # These print only what is public, even from a file that also holds a key.
    is_public = call.arguments[:1] in (["x509"], ["crl"]) or (call.has("-pubout") and not call.has("-text"))
    output = call.read([] if is_public else inputs)
    for address in call.values("-connect"):
        return call.effects.connect(address, output)
    targets = call.values("-out -keyout")
    call.effects.write_each(targets, output)
    return "" if targets else output


def _attached(arguments: list[str]) -> list[str]:
    """Files given as `@file`, `-d@file`, `field=@file` or `field=<file`."""
    matches = (re.fullmatch(r"[\w\[\].= -]*(?:@|=<)([^;]+)(?:;.*)?", word) for word in arguments)
    return [match[1] for match in matches if match]


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0]


RULES = {
    "curl wget": _fetch,
    "http https xh": _httpie,
    "nc ncat netcat telnet ftp sftp tftp ping dig nslookup host whois traceroute nmap aria2c lynx w3m": _socket,
    "ssh mosh": _ssh,
    "socat": _socat,
    "scp rsync": _transfer,
    """gh glab aws gcloud gsutil az kubectl helm terraform tofu pulumi cdk sam serverless vercel netlify fly flyctl
    heroku firebase wrangler doctl rclone s3cmd vault ansible ansible-playbook mail mailx sendmail mutt ngrok
    cloudflared ssh-copy-id huggingface-cli""": _service,
    _DATABASES: _database,
    "openssl": _openssl,
}
