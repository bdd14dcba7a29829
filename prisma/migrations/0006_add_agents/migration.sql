-- AlterTable
ALTER TABLE "AddedEvidence" ADD COLUMN "intervalSeconds" INTEGER;

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_UploadToken" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "agent" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL,
    "expiresAt" DATETIME NOT NULL
);
INSERT INTO "new_UploadToken" ("address", "cluster", "createdAt", "expiresAt", "hash", "id") SELECT "address", "cluster", "createdAt", "expiresAt", "hash", "id" FROM "UploadToken";
DROP TABLE "UploadToken";
ALTER TABLE "new_UploadToken" RENAME TO "UploadToken";
CREATE UNIQUE INDEX "UploadToken_hash_key" ON "UploadToken"("hash");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
