resource "postgresql_function" {
  values = {
    returns         = ["int", "bigint"]
    "arg.*.type"    = ["int", "text", "varchar(20)"]
    "arg.*.default" = ["1", "null"]
  }
}

resource "postgresql_role" {
  values = {
    search_path = [["public"], ["$user", "public"]]
    valid_until = ["2030-01-02 03:04:05+00"]
  }
}

resource "postgresql_database" {
  values = {
    encoding   = ["UNICODE"]
    lc_collate = ["POSIX"]
    template   = ["template1", "DEFAULT"]
  }
}

resource "postgresql_grant" {
  values = { privileges = [["ALL"], ["CREATE", "USAGE"]] }
}

resource "postgresql_default_privileges" {
  values = { privileges = [["ALL"], ["INSERT", "SELECT"]] }
}

resource "postgresql_publication" {
  values = { publish_param = [["update", "insert"]] }
}
