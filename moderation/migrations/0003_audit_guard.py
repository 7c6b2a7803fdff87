"""Triggers that keep the audit trail as it was written, whoever asks and however."""

from typing import Any

from django.db import migrations

TABLE = "moderation_auditentry"
REFUSAL = "'The audit trail cannot be changed.'"
KEPT = ("id", "at", "actor", "via", "action", "kind", "reach", "fingerprint", "site")

IS_ERASURE = f"""
    NEW.subject = '' AND NEW.note = ''
    AND {" AND ".join(f'NEW."{column}" = OLD."{column}"' for column in KEPT)}
    AND EXISTS (SELECT 1 FROM {TABLE} WHERE site = OLD.site AND id > OLD.id AND "action" = 'erase')
"""
ABORT = f"BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"

ADD = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON {TABLE} WHEN NOT ({IS_ERASURE}) {ABORT}",
        f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON {TABLE} {ABORT}",
        f"""CREATE TRIGGER audit_no_replace BEFORE INSERT ON {TABLE}
            WHEN EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id) {ABORT}""",
    ],
    "postgresql": [
        f"""CREATE FUNCTION audit_guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF TG_OP = 'UPDATE' THEN
                    IF {IS_ERASURE} THEN RETURN NEW; END IF;
                END IF;
                RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL};
            END $$""",
        f"""CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON {TABLE}
            FOR EACH ROW EXECUTE FUNCTION audit_guard()""",
        f"CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON {TABLE} EXECUTE FUNCTION audit_guard()",
    ],
}
DROP = {
    "sqlite": [f"DROP TRIGGER audit_no_{verb}" for verb in ("update", "delete", "replace")],
    "postgresql": ["DROP FUNCTION audit_guard CASCADE"],
}


def running(statements: dict[str, list[str]]) -> Any:
    def run(apps: Any, schema_editor: Any) -> None:
        for statement in statements[schema_editor.connection.vendor]:
            schema_editor.execute(statement, params=None)

    return run


class Migration(migrations.Migration):
    dependencies = [("moderation", "0002_support")]
    operations = [migrations.RunPython(running(ADD), running(DROP))]
