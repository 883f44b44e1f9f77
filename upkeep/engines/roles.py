"""PostgreSQL's roles: the one that owns the tables, and a server's, which only uses them."""

from base.database import engine, known_migrations, tables_of
from base.engines import Store
from base.errors import Refusal

_APPEND_ONLY = "audit_log"
_READ_ONLY = "django_migrations, memvet_store"


def tables_ours(db: Store) -> set[str]:
    """The tables that our migrations made. The schema may hold another program's too."""
    prefixes = (*(f"{app}_" for app, _ in known_migrations()), "audit_log", "django_migrations")
    return {name for name in tables_of(db) if name.startswith(prefixes)} - {"memvet_store"}


def is_owner(db: Store) -> bool:
    """Whether our role owns the tables or, before there are any, may create them."""
    query = (
        "SELECT coalesce("
        " (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class"
        "  WHERE oid = to_regclass('django_migrations')),"
        " has_schema_privilege(current_schema(), 'CREATE'))"
    )
    return bool(db.execute(query).fetchone()[0])


def upgrade_allow(db: Store) -> None:
    """Refuse an upgrade that our role could not make."""
    if not is_owner(db):
        raise Refusal(
            f"The tables of {engine().place()} must be created or upgraded, which this role may "
            "not do; run `memvet migrate` with their owner's MEMVET_DATABASE_URL."
        )


def role_admit(db: Store, name: str) -> None:
    """Give a role what a server needs, on today's tables and on those of later upgrades."""
    if not is_owner(db):
        raise Refusal("Only the role that owns the tables can let another use them.")
    found = db.execute(
        "SELECT quote_ident(r.rolname), quote_ident(n.nspname), r.rolcreaterole"
        " OR pg_has_role(r.oid, c.relowner, 'MEMBER') OR pg_has_role(r.oid, n.nspowner, 'MEMBER')"
        " OR pg_has_role(r.oid, d.datdba, 'MEMBER')"
        " FROM pg_roles r, pg_database d, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
        " WHERE r.rolname = ? AND d.datname = current_database() AND c.oid = 'audit_log'::regclass",
        [name],
    ).fetchone()
    if found is None:
        raise Refusal(f"PostgreSQL has no role {name}; create it first.")
    role, schema, is_mighty = found
    if is_mighty:
        raise Refusal(
            f"The role {name} could drop the tables, as a superuser, a maker of roles, or an owner "
            "of the tables, the schema or the database; name a role that is none of those."
        )
    tables, rights = ", ".join(sorted(tables_ours(db))), "SELECT, INSERT, UPDATE, DELETE"
    for statement in (
        f"GRANT USAGE ON SCHEMA {schema} TO {role}",
        f"REVOKE ALL ON {tables}, memvet_store FROM {role}",
        f"GRANT {rights} ON {tables}, memvet_store TO {role}",
        f"REVOKE INSERT, UPDATE, DELETE ON {_READ_ONLY} FROM {role}",
        f"REVOKE UPDATE, DELETE ON {_APPEND_ONLY} FROM {role}",
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {schema} GRANT {rights} ON TABLES TO {role}",
    ):
        db.execute(statement)
