"""A mail relay on loopback. It prints its port, and then a line of JSON for each message that it takes.

Its one argument is JSON: port, password, tls ("implicit" or "starttls"), cert and key. A recipient that starts with
"refused" or "deferred" is so the first time that it is named.
"""
import asyncio
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

options = json.loads(sys.argv[1])
named = set()


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, parameters):
        first = address not in named
        named.add(address)
        if first and address.startswith("refused"):
            return "550 No such user"
        if first and address.startswith("deferred"):
            return "451 Try again"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = {
            "from": envelope.mail_from,
            "to": envelope.rcpt_tos,
            "text": envelope.original_content.decode("latin-1"),
            "secure": server.transport.get_extra_info("ssl_object") is not None,
        }
        print(json.dumps(message), flush=True)
        return "250 Queued"


def authenticate(server, session, envelope, mechanism, given):
    password = given.password.decode()
    if password == options["password"]:
        return AuthResult(success=True)
    return AuthResult(success=False, handled=False, message=f"535 {password} is wrong")


async def main():
    tls = options.get("tls")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if tls:
        context.load_cert_chain(options["cert"], options["key"])
    loop = asyncio.get_running_loop()
    server = await loop.create_server(
        lambda: SMTP(
            Handler(),
            hostname="relay.example",
            tls_context=context if tls == "starttls" else None,
            authenticator=authenticate if "password" in options else None,
            auth_required="password" in options,
            auth_require_tls=False,
        ),
        "127.0.0.1",
        options.get("port", 0),
        ssl=context if tls == "implicit" else None,
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await loop.run_in_executor(None, sys.stdin.read)  # until the test ends


asyncio.run(main())
