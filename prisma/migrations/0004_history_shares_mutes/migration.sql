-- CreateTable
CREATE TABLE "Share" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "snapshotId" TEXT NOT NULL,
    "pseudonyms" BOOLEAN NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "format" INTEGER NOT NULL,
    "content" BLOB NOT NULL,
    CONSTRAINT "Share_snapshotId_fkey" FOREIGN KEY ("snapshotId") REFERENCES "Snapshot" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Mute" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "check" TEXT NOT NULL,
    "node" TEXT,
    "reason" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "until" DATETIME
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Snapshot" (
    "sequence" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "clusterId" INTEGER,
    "name" TEXT,
    "createdAt" DATETIME NOT NULL,
    "format" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "verdictLevel" TEXT NOT NULL,
    "verdictText" TEXT NOT NULL,
    "machines" INTEGER NOT NULL,
    "errors" INTEGER NOT NULL,
    "warnings" INTEGER NOT NULL,
    "headline" TEXT,
    "label" TEXT,
    "pinned" BOOLEAN NOT NULL DEFAULT false,
    "imported" BOOLEAN NOT NULL DEFAULT false,
    "recheckOf" TEXT,
    "pseudonymKey" TEXT NOT NULL,
    "findings" TEXT,
    "report" BLOB NOT NULL,
    "evidence" BLOB NOT NULL,
    CONSTRAINT "Snapshot_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Snapshot" ("pseudonymKey", "clusterId", "createdAt", "digest", "errors", "evidence", "format", "headline", "id", "machines", "name", "report", "sequence", "verdictLevel", "verdictText", "warnings") SELECT lower(hex(randomblob(24))), "clusterId", "createdAt", "digest", "errors", "evidence", "format", "headline", "id", "machines", "name", "report", "sequence", "verdictLevel", "verdictText", "warnings" FROM "Snapshot";
DROP TABLE "Snapshot";
ALTER TABLE "new_Snapshot" RENAME TO "Snapshot";
CREATE UNIQUE INDEX "Snapshot_id_key" ON "Snapshot"("id");
CREATE INDEX "Snapshot_clusterId_sequence_idx" ON "Snapshot"("clusterId", "sequence");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE UNIQUE INDEX "Share_hash_key" ON "Share"("hash");

-- CreateIndex
CREATE INDEX "Share_snapshotId_idx" ON "Share"("snapshotId");

-- CreateIndex
CREATE INDEX "Mute_address_idx" ON "Mute"("address");
