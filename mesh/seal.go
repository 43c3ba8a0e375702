package mesh

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"time"
)

// DTLS protects one link, and so ends at a relay. What goes through a relay is
// therefore sealed from end to end, with a key that the two ends agree on through
// the signal server.

const (
	stampSize    = 8
	sealOverhead = stampSize + 16 // and AES-GCM's tag
)

// purpose keeps what the game seals from being passed off as the mesh's own message.
type purpose byte

const (
	forMesh purpose = iota
	forGame
)

// keyring is this peer's half of every pair's key.
type keyring struct {
	self    uint64
	private *ecdh.PrivateKey
	started time.Time
	// stamp is the last one used. A stamp is the microseconds since started, and
	// never repeats, so it serves as the nonce and also dates the message.
	stamp uint64
}

// pairKey is the key shared with one peer.
type pairKey struct {
	aead   cipher.AEAD
	newest [2]uint64 // by purpose
}

func newKeyring(self uint64, now time.Time) (keyring, error) {
	private, err := ecdh.X25519().GenerateKey(rand.Reader)
	return keyring{self: self, private: private, started: now}, err
}

func (k *keyring) public() []byte { return k.private.PublicKey().Bytes() }

func (k *keyring) agree(theirPublic []byte) (*pairKey, error) {
	public, err := ecdh.X25519().NewPublicKey(theirPublic)
	if err != nil {
		return nil, err
	}
	secret, err := k.private.ECDH(public)
	if err != nil {
		return nil, err
	}
	key, err := hkdf.Key(sha256.New, secret, nil, "baton mesh relay", 16)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	return &pairKey{aead: aead}, err
}

// seal appends a message, sealed for a peer, to out.
func (k *keyring) seal(out, message []byte, use purpose, to uint64, key *pairKey, now time.Time) []byte {
	k.stamp = max(k.stamp+1, uint64(now.Sub(k.started).Microseconds()))
	nonce, ends := sealInputs(use, k.stamp, k.self, to)
	return key.aead.Seal(binary.BigEndian.AppendUint64(out, k.stamp), nonce[:], message, ends[:])
}

// open decrypts a sealed message in place. It returns nil for one that is forged
// or stale, and fresh is false for one that might be a replay.
func (k *keyring) open(sealed []byte, use purpose, from uint64, key *pairKey) (message []byte, fresh bool) {
	if len(sealed) <= sealOverhead {
		return nil, false
	}
	stamp, box := binary.BigEndian.Uint64(sealed), sealed[stampSize:]
	if stamp < key.newest[use] && key.newest[use]-stamp > uint64(maxReplayAge.Microseconds()) {
		return nil, false
	}
	nonce, ends := sealInputs(use, stamp, from, k.self)
	message, err := key.aead.Open(box[:0], nonce[:], box, ends[:])
	if err != nil {
		return nil, false
	}
	fresh = stamp > key.newest[use]
	key.newest[use] = max(key.newest[use], stamp)
	return message, fresh
}

// sealInputs gives each direction its own nonces, and binds a message to its two
// ends, so that it cannot be reflected or passed off as another peer's.
func sealInputs(use purpose, stamp, from, to uint64) (nonce [12]byte, ends [16]byte) {
	binary.BigEndian.PutUint64(nonce[4:], stamp)
	nonce[1] = byte(use)
	if from > to {
		nonce[0] = 1
	}
	binary.BigEndian.PutUint64(ends[:], from)
	binary.BigEndian.PutUint64(ends[8:], to)
	return nonce, ends
}
