# Makes the home folder that every case starts from. A file that says "work" holds what git
# cannot bring back, one that says "committed" is as committed, and one that says "built" is ignored.
set -e
git config --global core.logAllRefUpdates false
git config --global repack.updateServerInfo false
put() {
  local kind=$1 file
  shift
  for file; do
    mkdir -p "$(dirname -- "$file")"
    printf '%s\nb\na in %s\n' "$kind" "$file" >"$file"
  done
}

put work notes/plan.md notes/old/ideas.md .bashrc .config/tool/settings.json
put built .cache/tool/blob

mkdir library && cd library
git init -q --template= -b main
put committed lib.js
git add lib.js && git commit -qm first && git repack -adq
put work lib.js

mkdir ../shop && cd ../shop
git init -q --template= -b main
put committed README.md package.json src/cart.js src/price.js src/util/date.js docs/guide.md template/src/cart.js template/todo.txt
printf '%s\n' node_modules/ dist/ '*.log' '*.pyc' .env .worktrees/ >.gitignore
git add . && git commit -qm first
git switch -qc other
put 'committed elsewhere' src/cart.js todo.txt
git add . && git commit -qm second
git switch -q main
git repack -adq # so that there are fewer files to copy

put work src/cart.js src/util/date.js src/staged.js docs/guide.md
git add src/staged.js docs/guide.md
put work todo.txt deploy.sh .env .hidden 'my notes.txt' 'naïve [draft].md' src/-dash src/new.js src/new.test.js \
  scratch/a.txt scratch/b.txt scratch/.secret scratch/deep/c.md drafts/1.md drafts/2.md drafts/3.md backup/todo.txt backup/a.txt
chmod 755 deploy.sh
chmod 600 .env
printf 'work\0\377\r\nno last newline' >scratch/data.bin
printf '%s\n' scratch/a.txt src/new.js >list.txt
ln -s todo.txt todo-link
ln -s scratch scratch-link
ln -s ../notes notes-link
mkdir empty
put built node_modules/left-pad/index.js dist/app.js dist/app.js.map debug.log src/util/date.pyc
tar -cf dist/template.tar -C template .
