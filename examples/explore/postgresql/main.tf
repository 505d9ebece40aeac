# A throwaway PostgreSQL server on this machine. scripts/explore-postgresql starts one.
variable "port" {
  type    = number
  default = 15432
}

provider "postgresql" {
  host     = "127.0.0.1"
  port     = var.port
  username = "explorer"
  password = "not-a-secret"
  sslmode  = "disable"
}

# The later resources take their values from these, and from each other.
resource "postgresql_role" "reader" {
  name = "reader"
}

resource "postgresql_role" "writer" {
  name = "writer"
}

resource "postgresql_schema" "sales" {
  name = "sales"
}

resource "postgresql_role" "app" {
  name = "app"
}

resource "postgresql_database" "shop" {
  name = "shop"
}

resource "postgresql_schema" "stock" {
  name = "stock"
}

resource "postgresql_grant" "usage" {
  database    = "postgres"
  schema      = postgresql_schema.sales.name
  role        = postgresql_role.reader.name
  object_type = "schema"
  privileges  = ["USAGE"]
}

resource "postgresql_default_privileges" "read" {
  database    = "postgres"
  schema      = postgresql_schema.sales.name
  role        = postgresql_role.reader.name
  owner       = postgresql_role.writer.name
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "postgresql_extension" "hstore" {
  name = "hstore"
}

resource "postgresql_function" "answer" {
  name     = "answer"
  language = "sql"
  returns  = "integer"
  body     = "select 42"

  arg {
    name = "question"
    type = "integer"
  }
}

resource "postgresql_publication" "changes" {
  name = "changes"
}
