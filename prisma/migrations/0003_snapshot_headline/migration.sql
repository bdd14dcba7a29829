-- AlterTable
ALTER TABLE "Snapshot" ADD COLUMN "headline" TEXT;
