-- CreateTable
CREATE TABLE "Join" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "watched" BOOLEAN NOT NULL,
    "format" INTEGER NOT NULL,
    "record" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "JoinEvidence" (
    "sequence" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "joinId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "addedAt" DATETIME NOT NULL,
    "format" INTEGER NOT NULL,
    "evidence" BLOB NOT NULL,
    CONSTRAINT "JoinEvidence_joinId_fkey" FOREIGN KEY ("joinId") REFERENCES "Join" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Join_address_idx" ON "Join"("address");

-- CreateIndex
CREATE INDEX "JoinEvidence_joinId_idx" ON "JoinEvidence"("joinId");
