-- CreateTable
CREATE TABLE "Cluster" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "uid" TEXT
);

-- CreateTable
CREATE TABLE "ClusterAddress" (
    "address" TEXT NOT NULL PRIMARY KEY,
    "clusterId" INTEGER NOT NULL,
    CONSTRAINT "ClusterAddress_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Snapshot" (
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
    "report" BLOB NOT NULL,
    "evidence" BLOB NOT NULL,
    CONSTRAINT "Snapshot_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_uid_key" ON "Cluster"("uid");

-- CreateIndex
CREATE UNIQUE INDEX "Snapshot_id_key" ON "Snapshot"("id");

-- CreateIndex
CREATE INDEX "Snapshot_clusterId_sequence_idx" ON "Snapshot"("clusterId", "sequence");
