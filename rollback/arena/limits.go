package arena

// MaxObjects is the most objects in an arena, static ones included. New refuses
// a larger scene, and a further spawn is Refused.
const MaxObjects = 16384

// maxPlayerName is the most bytes of a player's name in a saved arena.
const maxPlayerName = 255
