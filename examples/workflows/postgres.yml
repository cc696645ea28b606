name: dbtship on Postgres

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # The server lives only as long as the job, so its password is no secret and forks can run this too.
    services:
      postgres:
        image: postgres:17
        env:
          POSTGRES_PASSWORD: throwaway-password
        options: >-
          --health-cmd "pg_isready --host 127.0.0.1" --health-interval 2s --health-retries 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Write a profile
        # The Action runs in a container, where the service's name is its host name.
        run: |
          mkdir .git/dbt-profile
          cat > .git/dbt-profile/profiles.yml <<'EOF'
          ci:
            outputs:
              postgres:
                type: postgres
                host: postgres
                port: 5432
                user: postgres
                password: throwaway-password
                dbname: postgres
                threads: 2
          EOF
      - uses: dbtship/dbtship@main
        with:
          profiles-dir: .git/dbt-profile
