'use client';

export { ApprovalCard, type ApprovalCardProps } from './approval-card.js';
export { type Approval, type Approvals, type ApprovalsOptions, useApprovals } from './use-approvals.js';
