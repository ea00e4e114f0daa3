"""Lets the audit lose the words of an action that never ran, and nothing else."""

from alembic import op

revision = "0009"
down_revision = "0008"

_FACTS = "id", "action_id", "asker", "asker_name", "tool", "old_state", "new_state", "actor", "at"
_RAN = "SELECT 1 FROM audit AS ran WHERE ran.new_state = 'running' AND ran.action_id = "


def upgrade() -> None:
    old, new = (", ".join(f"{row}.{fact}" for fact in _FACTS) for row in ("OLD", "NEW"))
    words = f"NEW.shown IS NOT NULL OR NEW.detail IS NOT NULL OR EXISTS ({_RAN} OLD.action_id)"
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP TRIGGER audit_no_update")
        op.execute(
            f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit WHEN ({new}) IS NOT ({old}) "
            f"OR {words} BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END"
        )
    else:
        op.execute("DROP TRIGGER audit_no_change ON audit")
        op.execute(
            "CREATE TRIGGER audit_no_delete BEFORE DELETE OR TRUNCATE ON audit "
            "EXECUTE FUNCTION audit_refuse()"
        )
        op.execute(
            "CREATE FUNCTION audit_only_erase() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            f"IF ({new}) IS DISTINCT FROM ({old}) OR {words} "
            "THEN RAISE EXCEPTION 'the audit is append-only'; END IF; RETURN NEW; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit "
            "FOR EACH ROW EXECUTE FUNCTION audit_only_erase()"
        )
    # For those who have been forgotten already.
    op.execute(
        "UPDATE audit SET shown = NULL, detail = NULL WHERE new_state != 'refused' "  # noqa: S608
        "AND asker IN (SELECT person_id FROM spend WHERE name = '(forgotten)') "
        f"AND action_id NOT IN (SELECT id FROM actions) AND NOT EXISTS ({_RAN} audit.action_id)"
    )
