"""A query that PostgreSQL itself keeps from changing anything, whoever logged in.

A read-only transaction guards tables and sequences. A cursor takes only one statement that gives
rows, which rules out COMMIT, SET, COPY and DO. What is left is functions that act outside the
transaction, so the query runs under a role that can't call them.
"""

import asyncio
import json
import secrets
from dataclasses import replace
from decimal import Decimal

import asyncpg

from integrations.failures import Failure
from integrations.sql.backend import MAX_BYTES, TOO_BIG, Rows, collect
from integrations.wording import Text

# Rows are counted and measured on the server, so an outsize one is never sent.
_READ = f"""
DECLARE
  most int := current_setting('nodbot.most');
  rows text[] := '{{}}'; size bigint := 0; line text; item record;
BEGIN
  FOR item IN EXECUTE current_setting('nodbot.sql') LOOP
    SELECT coalesce(json_agg(value), '[]') INTO line FROM json_each(row_to_json(item));
    size := size + octet_length(line);
    IF size > {MAX_BYTES} OR cardinality(rows) >= most THEN
      rows := rows || 'null'::text;
      EXIT;
    END IF;
    rows := rows || line;
  END LOOP;
  answer := array_to_string(rows, chr(30));
END
"""  # noqa: S608
_READ_IN_PLACE = f"""
DO $body$DECLARE answer text;
BEGIN {_READ}; PERFORM set_config('nodbot.rows', answer, true); END$body$
"""
_ANSWER = "pg_catalog.current_setting('nodbot.rows')"
_CAN_CREATE = """
SELECT current_setting('transaction_read_only') = 'off'
  AND has_database_privilege(current_database(), 'TEMP')
"""
_ROLES = "SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')"
_SUPERUSER = f"SELECT quote_ident(rolname) FROM ({_ROLES}) AS mine WHERE rolsuper"  # noqa: S608
_DOORS = r"""
SELECT * FROM pg_proc WHERE probin ~ '/(dblink|pg_background|http|pg_net)$'
  OR proname ~ '^(lo_export|pg_file_(write|rename|unlink)|autoprewarm_.*)$'
  OR proname ~ '^pg_(reload_conf|promote|switch_wal|rotate_logfile|stat_reset.*)$'
"""
_OPEN_TO_ALL = f"""
SELECT string_agg(oid::regprocedure::text, ', ' ORDER BY oid) FROM ({_DOORS}) AS door
WHERE has_function_privilege('public', oid, 'EXECUTE')
"""  # noqa: S608
_POWER = f"""
SELECT door.proname::text FROM ({_DOORS}) AS door, ({_ROLES}) AS mine
WHERE has_function_privilege(mine.oid, door.oid, 'EXECUTE')
UNION SELECT 'REPLICATION' FROM ({_ROLES}) AS mine WHERE rolreplication ORDER BY 1
"""  # noqa: S608
_MOVES_SEQUENCES = f"""
SELECT count(*) > 0 AND NOT pg_is_in_recovery() FROM pg_sequence, ({_ROLES}) AS mine
WHERE has_sequence_privilege(mine.oid, seqrelid, 'USAGE, UPDATE')
"""  # noqa: S608

_TOO_STRONG = Text(
    "This database's login may use {power}, which a read-only transaction doesn't stop. "
    "Give Nodbot a login without that, or accept the risk with trust_login = true in nodbot.toml.",
    "이 데이터베이스의 계정은 읽기 전용 트랜잭션으로 막을 수 없는 {power} 권한이 있습니다. "
    "그 권한이 없는 계정을 쓰거나, 위험을 감수하려면 nodbot.toml에 trust_login = true를 넣으세요.",
)


async def read_only(connection: asyncpg.Connection, sql: str, max_rows: int, trusted: bool) -> Rows:
    """`connection` is in a transaction that will be rolled back."""
    function = await _confine(connection, trusted)
    await connection.execute("SET TRANSACTION READ ONLY")
    columns = [each.name for each in (await connection.prepare(sql, name="")).get_attributes()]
    given = "SELECT set_config('nodbot.sql', $1, true), set_config('nodbot.most', $2, true)"
    await connection.execute(given, sql, str(max_rows))
    if function is None:
        await connection.execute(_READ_IN_PLACE)
    # Not `fetchval`: a limit on rows turns parallel mode off.
    ((found,),) = await connection.fetch(f"SELECT {function or _ANSWER}")
    return await asyncio.to_thread(_parse, columns, found, max_rows)


async def _confine(connection: asyncpg.Connection, trusted: bool) -> str | None:
    """Where the login could do harm, give a function to read through. Failing that, refuse."""
    version, name = connection.get_server_version().major, f"nodbot_{secrets.token_hex(8)}"
    function, can_create = f"pg_temp.{name}()", await connection.fetchval(_CAN_CREATE)
    create = f"""CREATE FUNCTION pg_temp.{name}(OUT answer text) LANGUAGE plpgsql
        SECURITY DEFINER PARALLEL RESTRICTED AS $body${_READ}$body$"""
    superuser = await connection.fetchval(_SUPERUSER)
    if superuser and can_create and version >= 14:
        # After a mere SET ROLE the query could take its rights back with `set_config`. Inside a
        # SECURITY DEFINER function it can't. Role and function exist only in this transaction.
        await connection.execute(f"SET LOCAL ROLE {superuser}")
        if doors := await connection.fetchval(_OPEN_TO_ALL):
            await connection.execute(f"REVOKE EXECUTE ON FUNCTION {doors} FROM PUBLIC")
        await connection.execute(
            f"""CREATE ROLE {name} BYPASSRLS IN ROLE pg_read_all_data;
            {create}; ALTER FUNCTION {function} OWNER TO {name}"""
        )
        return function
    power = "SUPERUSER" if superuser else await connection.fetchval(_POWER)
    moves_sequences = version < 16 and await connection.fetchval(_MOVES_SEQUENCES)
    if not trusted and (power or (moves_sequences and not can_create)):
        raise Failure(_TOO_STRONG.format(power=power or "nextval"))
    if not (moves_sequences and can_create):
        return None
    # Before version 16 a query can reset `transaction_read_only` and then move a sequence, which
    # no rollback undoes. In parallel mode the server refuses both steps.
    await connection.execute(
        f"{create}; SET LOCAL force_parallel_mode = on;"
        "SET LOCAL max_parallel_workers_per_gather = 1"
    )
    return function


def _parse(columns: list[str], found: str, max_rows: int) -> Rows:
    lines = found.split("\x1e") if found else []
    if lines == ["null"]:
        raise Failure(TOO_BIG)
    cut = lines[-1:] == ["null"]
    values = (json.loads(line, parse_float=Decimal) for line in lines[: len(lines) - cut])
    rows = collect(columns, ([_flat(value) for value in row] for row in values), max_rows)
    return replace(rows, cut=cut or rows.cut)


def _flat(value: object) -> object:
    nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False, default=float) if nested else value
