package authority_test

import (
	"testing"
	"time"

	"github.com/baton/baton/authority"
)

func TestARestingObjectStaysWhileAPlayerTouchesIt(t *testing.T) {
	owner := authority.Owner{HostsAge: time.Minute}
	crate := authority.Object{Claim: authority.Claim{Rank: authority.Touched, Owner: 1}, ClaimAge: time.Second, RestAge: time.Second, Cargo: true}
	if owner.HandsOver(crate) {
		t.Error("it goes to a host from under a player")
	}
	crate.PushAge = 200 * time.Millisecond // sleeping bodies have no contacts
	if !owner.HandsOver(crate) {
		t.Error("it stays although it has fallen asleep")
	}
}
