package dbtrun

import (
	"context"

	"github.com/dbtship/dbtship/internal/dbtenv"
)

// StartUnforked is Start as it is where there is no fork.
func StartUnforked(ctx context.Context, dbt dbtenv.Install, warehouse Warehouse, home string) (*Session, error) {
	s := &Session{dbt: dbt, warehouse: warehouse, home: home}
	return s, s.launch(ctx, spawn)
}
