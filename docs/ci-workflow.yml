# Runs one goal over many repositories. Copy this file to .github/workflows/devstation.yml.
# Inputs reach scripts only as variables, so they stay text whatever they hold.
name: devstation

on:
  workflow_dispatch:
    inputs:
      goal:
        description: What to do in each repository
        required: true
      repositories:
        description: owner/name of each, separated by commas or spaces
        required: true
      source:
        description: The git URL of devstation, best with a commit, as in https://HOST/OWNER/devstation.git#COMMIT
        required: true
      check:
        description: A command that must pass, such as npm test
      model:
        description: The model (by default, the provider's usual one)
      max-steps:
        description: Most model requests in each repository
        default: "50"
      budget:
        description: Most dollars to spend in each repository

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      repositories: ${{ steps.list.outputs.repositories }}
    steps:
      - name: List the repositories
        id: list
        env:
          REPOSITORIES: ${{ inputs.repositories }}
        shell: node {0}
        run: |
          const names = [...new Set(process.env.REPOSITORIES.toLowerCase().match(/[^\s,]+/g))];
          const wrong = names.findIndex((name) => !/^[\w-]+\/[\w.-]+$/.test(name));
          if (wrong >= 0 || names.length === 0 || names.length > 256) {
            console.log(`::error::Give 1 to 256 repositories as owner/name.${wrong >= 0 ? ` Entry ${wrong + 1} is not one.` : ''}`);
            process.exit(1);
          }
          require('node:fs').appendFileSync(process.env.GITHUB_OUTPUT, `repositories=${JSON.stringify(names)}\n`);

  work:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        repository: ${{ fromJSON(needs.plan.outputs.repositories) }}
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Set up the sandbox
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Before the checkout, so that no repository's .npmrc has a say.
      - name: Install devstation
        env:
          SOURCE: ${{ inputs.source }}
        run: |
          url="${SOURCE#git+}"
          case "$url" in
            https://?* | ssh://?*) npm install --global --install-links "git+$url" ;;
            *) echo '::error::source must be a git URL that starts with https:// or ssh://'; exit 1 ;;
          esac
      - uses: actions/checkout@v5
        with:
          repository: ${{ matrix.repository }}
          token: ${{ secrets.REPOSITORIES_TOKEN || github.token }}
          persist-credentials: false
      - name: Run the goal
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          GOAL: ${{ inputs.goal }}
          CHECK: ${{ inputs.check }}
          MODEL: ${{ inputs.model }}
          MAX_STEPS: ${{ inputs.max-steps }}
          BUDGET: ${{ inputs.budget }}
        run: |
          out="$RUNNER_TEMP/result"
          mkdir "$out"
          flags=(--yes --json --no-worktree "--max-steps=${MAX_STEPS:-50}")
          if [ -n "$CHECK" ]; then flags+=("--check=$CHECK"); fi
          if [ -n "$MODEL" ]; then flags+=("--model=$MODEL"); fi
          if [ -n "$BUDGET" ]; then flags+=("--budget=$BUDGET"); fi
          # Into files, because the runner obeys commands that it finds in a log.
          status=0
          printf '%s' "$GOAL" | devstation run "${flags[@]}" >"$out/receipt.json" 2>"$out/errors.jsonl" || status=$?
          if [ -s "$out/receipt.json" ]; then devstation diff >"$out/change.patch" 2>"$out/diff.log" || status=$?; fi
          exit "$status"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: result-${{ strategy.job-index }}
          path: ${{ runner.temp }}/result

  summary:
    needs: [plan, work]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: result-*
          path: results
      - name: Turn the receipts into the summary
        env:
          REPOSITORIES: ${{ needs.plan.outputs.repositories }}
        shell: node {0}
        run: |
          const fs = require('node:fs');
          const names = JSON.parse(process.env.REPOSITORIES);
          // A summary may hold 1 MiB, and an escaped character takes up to five bytes.
          const room = Math.min(4000, Math.floor(150000 / names.length));
          const text = (value) => String(value).slice(0, room).replace(/[&<>\r\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);
          const lastLine = (path) => {
            try {
              return JSON.parse(fs.readFileSync(path, 'utf8').trim().split('\n').at(-1));
            } catch {}
          };
          const rows = names.map((name, index) => {
            // A lone artifact is unpacked without a folder of its own.
            const own = `results/result-${index}`;
            const folder = names.length === 1 && !fs.existsSync(own) ? 'results' : own;
            const error = lastLine(`${folder}/errors.jsonl`)?.error ?? 'See the log of its job.';
            return { name, index, files: [], outcome: 'no receipt', ...(lastLine(`${folder}/receipt.json`) ?? { error }) };
          });
          const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
          const row = (tag, cells) => `<tr>${cells.map((cell) => `<${tag}>${text(cell)}</${tag}>`).join('')}</tr>`;
          const cells = ({ name, index, outcome, files, steps, usage }) => [
            name,
            outcome,
            `${files.length} (+${sum(files, (file) => file.added)} -${sum(files, (file) => file.removed)})`,
            steps ?? '',
            usage?.costUsd == null ? 'unknown' : `$${usage.costUsd.toFixed(2)}`,
            `result-${index}`,
          ];
          const details = ({ name, error, answer }) =>
            `<details><summary>${text(name)}</summary><pre>${text(error ?? answer)}</pre></details>`;
          const done = rows.filter(({ outcome }) => outcome === 'done').length;
          const cost = sum(rows, ({ usage }) => usage?.costUsd ?? 0);
          const head = row('th', ['Repository', 'Outcome', 'Files', 'Steps', 'Cost', 'Artifact']);
          // Each block is one line of HTML, inside which Markdown has no effect.
          const blocks = [
            `## ${done} of ${rows.length} done, $${cost.toFixed(2)} in known costs`,
            `<table>${head}${rows.map((each) => row('td', cells(each))).join('')}</table>`,
            ...rows.map(details),
          ];
          fs.appendFileSync(process.env.GITHUB_STEP_SUMMARY, `${blocks.join('\n\n')}\n`);
