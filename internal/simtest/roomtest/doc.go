// Package roomtest has the tests that play whole rooms of sessions in virtual time.
package roomtest
