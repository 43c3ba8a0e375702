package wire

// SnapshotVersion is the snapshot codec's wire version. It lives here so that
// the link's version can follow it without linking the codec into every game.
const SnapshotVersion = 1
