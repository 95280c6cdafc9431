// A small plan in each dialect that people keep.
export const DIALECTS = {
  "spec-kit": `# Tasks: Invoices

## Format: \`[ID] [P?] Description\`

- **[P]**: can run in parallel
- [P] tasks touch different files

## Phase 1: Setup

**Purpose**: the schema

- [X] T001 Add the invoices table
- [X] T002 [P] [US1] Add the Invoice type

---

## Phase 2: Sending

### Tests

- [ ] T003 [P] Test the totals (depends on T001-T002)

### Implementation

- [ ] T004 Render the PDF (depends on T001, T003)
- [ ] T005 Mail it
`,
  kiro: `# Implementation Plan

- [x] 1. Keep drafts



  - Save on blur
  - _Requirements: 1.1, 2.1_

- [-] 2. Publish
- [ ]* 2.1 Test the slug
  - **Property 1: slugs are unique**
- [ ] 2.2 Build the feed
`,
  openspec: `## 1. 数据库

- [x] 1.1 创建 \`orders\` 表
- [ ] 1.2 添加索引（依赖 1.1）

## 2. 接口

- [ ] 2.1 实现查询
`,
  cursor: `---
name: Dark mode
todos:
  - id: tokens
    content: "Colours: name them"
    status: completed
  - id: switch
    content: >-
      Add the switch
      to the menu
    status: pending
    dependencies:
      - tokens
isProject: false
---

## Open points

- [ ] Not a todo of Cursor's
`,
  phases: `---
name: Dark mode
todos: []
isProject: true
phases:
  - name: "Phase 1: Colours"
    todos:
      - id: tokens
        content: Name them
        status: completed
  - name: "Phase 2: Menu"
    todos:
      - id: switch
        content: Add the switch
        status: pending
        dependencies: [tokens]
---

- A remark
`,
  superpowers: `# Importer

## Steps

### Task 1: Parse

**Files:**
- Create: \`src/parse.ts\`

- [x] **Step 1: Write the failing test**

\`\`\`md
- [ ] an example
## Not a heading
\`\`\`

- [x] **Step 2: Commit**

### Task 2: Store

- [ ] **Step 1: Write the failing test**
  - check: \`npm test -- store\`
  - check: that \`npm test\` is quiet
- [ ] **Step 2: Commit**
`,
  words: `# Task Plan

## Decisions
- Keep the old queue

## Phases
- [completed] Count
- [in_progress] Move
- [pending] Switch off
- **Status:** under way
`,
  todo: `TODO
====

Garden
------
* [x] Mow
    - ✅ twice
* [ ] 3 bags of soil
* House
    1. [ ] Paint
    2. [ ] 1.5 m of shelf`,
}
