# shellcheck shell=bash
# Source this, as root on Debian, to start a private PostgreSQL and MariaDB on loopback for the tests:
#
#   source .ci/databases.sh; trap stop_databases EXIT; mvn verify
#
# It exports SKILLS_TEST_POSTGRESQL_URL and SKILLS_TEST_MARIADB_URL, and with each a script that stops and starts that
# server (SKILLS_TEST_*_CONTROL), for the tests of a restart. stop_databases ends both and deletes their data.

stop_databases() {
  [ -n "${skills_databases:-}" ] || return 0
  local control
  for control in "$skills_databases"/*/control; do
    if [ -x "$control" ]; then "$control" stop; fi
  done
  rm -rf "$skills_databases"
  unset skills_databases SKILLS_TEST_{POSTGRESQL,MARIADB}_{URL,CONTROL}
}

install_databases() {
  if compgen -G '/usr/lib/postgresql/*/bin/initdb' > /dev/null && [ -x /usr/sbin/mariadbd ]; then return 0; fi
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends postgresql mariadb-server
}

# Below the range that the kernel gives to clients, so that none takes the port while its server restarts.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do :; done
  echo "$port"
}

start_postgresql() {
  local dir=$skills_databases/postgresql bin port
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
  port=$(free_port)
  install -d -o postgres "$dir" || return
  (cd / && runuser -u postgres -- "$bin/initdb" -D "$dir/data" -A trust -E UTF8 --no-locale --no-sync > /dev/null) || return
  cat > "$dir/control" <<END
#!/bin/bash
cd /
ctl() { runuser -u postgres -- "$bin/pg_ctl" -s -w -D "$dir/data" "\$@"; }
case \$1 in
  start) ctl -l "$dir/log" -o "-h 127.0.0.1 -p $port -k '$dir'" start || { cat "$dir/log" >&2; exit 1; } ;;
  # As in a crash: the next start has to recover.
  stop) if [ -f "$dir/data/postmaster.pid" ]; then ctl -m immediate stop; fi ;;
esac
END
  chmod +x "$dir/control" && "$dir/control" start || return
  export SKILLS_TEST_POSTGRESQL_URL="jdbc:postgresql://127.0.0.1:$port/postgres?user=postgres"
  export SKILLS_TEST_POSTGRESQL_CONTROL=$dir/control
}

start_mariadb() {
  local dir=$skills_databases/mariadb port
  port=$(free_port)
  install -d -o mysql "$dir" || return
  mariadb-install-db --no-defaults --user=mysql --datadir="$dir/data" --skip-test-db --innodb-log-file-size=8M \
    --auth-root-authentication-method=normal > /dev/null || return
  cat > "$dir/control" <<END
#!/bin/bash
running() { [ -f "$dir/pid" ] && grep -qsF "$dir/data" "/proc/\$(cat "$dir/pid")/cmdline"; }
case \$1 in
  start)
    setsid /usr/sbin/mariadbd --no-defaults --user=mysql --datadir="$dir/data" --socket="$dir/socket" \\
      --pid-file="$dir/pid" --bind-address=127.0.0.1 --port=$port --innodb-log-file-size=8M --log-bin=binlog --binlog-format=MIXED \\
      < /dev/null >> "$dir/log" 2>&1 &
    for _ in {1..600}; do
      if mariadb-admin --no-defaults --socket="$dir/socket" -u root ping > /dev/null 2>&1; then exit 0; fi
      sleep 0.1
    done
    cat "$dir/log" >&2
    exit 1 ;;
  # As in a crash: the next start has to recover.
  stop)
    if running; then kill -9 "\$(cat "$dir/pid")"; fi
    while running; do sleep 0.1; done ;;
esac
END
  chmod +x "$dir/control" && "$dir/control" start || return
  export SKILLS_TEST_MARIADB_URL="jdbc:mariadb://127.0.0.1:$port/mysql?user=root"
  export SKILLS_TEST_MARIADB_CONTROL=$dir/control
}

start_databases() {
  install_databases && skills_databases=$(mktemp -d) && chmod 755 "$skills_databases" && start_postgresql && start_mariadb
}

start_databases || {
  echo "Could not start the test databases." >&2
  stop_databases
  return 1
}
