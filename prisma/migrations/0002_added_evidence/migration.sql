-- CreateTable
CREATE TABLE "AddedEvidence" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "host" TEXT,
    "takenAt" DATETIME,
    "addedAt" DATETIME NOT NULL,
    "tokenId" TEXT,
    "format" INTEGER NOT NULL,
    "bytes" INTEGER NOT NULL,
    "evidence" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "UploadToken" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "expiresAt" DATETIME NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "AddedEvidence_address_key_key" ON "AddedEvidence"("address", "key");

-- CreateIndex
CREATE UNIQUE INDEX "UploadToken_hash_key" ON "UploadToken"("hash");
